//! Labels from a CSV file with a row for each print.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use unicode_normalization::UnicodeNormalization;

use super::Sorting;
use crate::table::{self, Row};

const PATH: [&str; 5] = ["path", "file", "filename", "file name", "image"];
const FINGER: [&str; 4] = ["finger", "finger_id", "finger id", "label"];
const PERSON: [&str; 6] = ["person", "person_id", "person id", "subject", "subject_id", "subject id"];

/// Sorts the prints that `manifest` lists, and says how.
pub fn sort(manifest: &Path, sorting: &mut Sorting) -> Result<&'static str> {
    let rows = table::read(manifest)?;
    let headings = |(index, row): (usize, &Row)| Some((index, row.column(&PATH)?, row.column(&FINGER)?));
    let (headings, path_column, finger_column) = rows.iter().enumerate().find_map(headings).context(
        "give a folder of prints, or a CSV file whose first row names the columns path, finger and, if known, person",
    )?;
    let is_filled = |&column: &usize| rows[headings + 1..].iter().any(|row| row.cell(column).is_some());
    let person_column = rows[headings].column(&PERSON).filter(is_filled);
    let mut seen = HashMap::new();
    for row in &rows[headings + 1..] {
        let line = row.line;
        // With people, a finger's label need only say which of that person's it is.
        let person = row.cell(person_column.unwrap_or(finger_column));
        let (Some(path), Some(finger), Some(person)) =
            (row.cell(path_column), row.cell(finger_column), person)
        else {
            sorting.skip(manifest, format_args!("line {line} lacks its path, finger or person"));
            continue;
        };
        let path = table::resolve(manifest, path);
        let person = format!("{}\n{}", manifest.display(), label(person));
        let finger = format!("{person}\n{}", label(finger));
        if let Some((earlier, its_finger)) = seen.insert(path.clone(), (line, finger.clone())) {
            ensure!(
                its_finger == finger,
                "lines {earlier} and {line} give {} to two fingers",
                path.display()
            );
            sorting.skip(&path, format_args!("line {line} repeats line {earlier}"));
        } else if path.is_file() {
            sorting.add(person, finger, path);
        } else {
            sorting.skip(&path, format_args!("there is no such file, though line {line} lists it"));
        }
    }
    Ok("listed in a manifest")
}

/// A cell as it reads, whichever keyboard typed it.
fn label(cell: &str) -> String {
    cell.nfkc().collect::<String>().to_lowercase()
}
