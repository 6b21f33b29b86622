//! A CSV file of pairs of prints.

use std::path::Path;

use anyhow::{Result, bail};
use ridgeprint_files as files;
use ridgeprint_files::table::{self, Row};

/// The two paths on each row, as they are written.
pub fn read(path: &Path) -> Result<Vec<[String; 2]>> {
    files::naming(path, || {
        let rows = table::read(path)?;
        let headings =
            |(index, row): (usize, &Row)| Some((index + 1, [row.column(&["a"])?, row.column(&["b"])?]));
        let (first_row, columns) = rows.iter().enumerate().find_map(headings).unwrap_or((0, [0, 1]));
        let pair = |row: &Row| match columns.map(|column| row.cell(column)) {
            [Some(a), Some(b)] => Ok([a, b].map(str::to_owned)),
            _ => bail!(
                "line {} needs two paths, as in `one.png,two.png`, but has `{}`",
                row.line,
                row.cells.join(",")
            ),
        };
        rows[first_row..].iter().map(pair).collect()
    })
}
