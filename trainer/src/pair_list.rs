//! A CSV file of pairs of prints, as people and spreadsheets save it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::files;

/// The two paths on each row, as they are written.
pub fn read(path: &Path) -> Result<Vec<[String; 2]>> {
    files::naming(path, || parse(&String::from_utf8(std::fs::read(path)?).context("save the list as UTF-8")?))
}

/// Where a path in the `list` points. A list made on Windows has backslashes.
pub fn resolve(list: &Path, name: &str) -> PathBuf {
    let written = list.with_file_name(name);
    if written.exists() { written } else { list.with_file_name(name.replace('\\', "/")) }
}

fn parse(text: &str) -> Result<Vec<[String; 2]>> {
    // The separator is the one that gives most rows a second cell.
    let mut rows = Vec::new();
    let mut most = None;
    for separator in *b",;\t|" {
        let split = split(text, separator)?;
        let count = Some(split.iter().filter(|(_, cells)| cells.len() >= 2).count());
        if count > most {
            (most, rows) = (count, split);
        }
    }
    let column = |cells: &[String], name: &str| cells.iter().position(|cell| cell.eq_ignore_ascii_case(name));
    let header = rows
        .iter()
        .enumerate()
        .find_map(|(row, (_, cells))| Some((row + 1, [column(cells, "a")?, column(cells, "b")?])));
    let (first_row, columns) = header.unwrap_or((0, [0, 1]));
    let pair = |(line, cells): &(u64, Vec<String>)| match columns
        .map(|column| cells.get(column).filter(|cell| !cell.is_empty()))
    {
        [Some(a), Some(b)] => Ok([a.clone(), b.clone()]),
        _ => bail!("line {line} needs two paths, as in `one.png,two.png`, but has `{}`", cells.join(",")),
    };
    rows[first_row..].iter().map(pair).collect()
}

/// The line number and cells of each row that has anything in it.
fn split(text: &str, separator: u8) -> Result<Vec<(u64, Vec<String>)>> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(csv::Trim::All).delimiter(separator);
    let mut rows = Vec::new();
    for record in builder.from_reader(text.as_bytes()).records() {
        let record = record?;
        if record.iter().any(|cell| !cell.is_empty()) {
            rows.push((
                record.position().map_or(0, csv::Position::line),
                record.iter().map(str::to_owned).collect(),
            ));
        }
    }
    Ok(rows)
}
