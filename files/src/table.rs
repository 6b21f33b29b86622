//! A CSV file as people and spreadsheets save it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// A row that has anything in it.
pub struct Row {
    pub line: u64,
    pub cells: Vec<String>,
}

impl Row {
    /// The column whose heading is one of `names`, if this is the row of headings.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        self.cells.iter().position(|cell| names.iter().any(|name| cell.eq_ignore_ascii_case(name)))
    }

    /// `None` if the cell is empty.
    pub fn cell(&self, column: usize) -> Option<&str> {
        self.cells.get(column).map(String::as_str).filter(|cell| !cell.is_empty())
    }
}

pub fn read(path: &Path) -> Result<Vec<Row>> {
    let text = String::from_utf8(std::fs::read(path)?).context("save the list as UTF-8")?;
    // The separator is the one that gives most rows a second cell.
    let (mut rows, mut most) = (Vec::new(), None);
    for separator in *b",;\t|" {
        let split = split(&text, separator)?;
        let count = Some(split.iter().filter(|row| row.cells.len() >= 2).count());
        if count > most {
            (most, rows) = (count, split);
        }
    }
    Ok(rows)
}

/// Where a path in the `list` points. A list made on Windows has backslashes.
pub fn resolve(list: &Path, name: &str) -> PathBuf {
    let written = list.with_file_name(name);
    if written.exists() { written } else { list.with_file_name(name.replace('\\', "/")) }
}

fn split(text: &str, separator: u8) -> Result<Vec<Row>> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(csv::Trim::All).delimiter(separator);
    let mut rows = Vec::new();
    for record in builder.from_reader(text.as_bytes()).records() {
        let record = record?;
        if record.iter().any(|cell| !cell.is_empty()) {
            let line = record.position().map_or(0, csv::Position::line);
            rows.push(Row { line, cells: record.iter().map(str::to_owned).collect() });
        }
    }
    Ok(rows)
}
