//! `ridgeprint compare`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;
use rayon::prelude::*;
use ridgeprint::ModelId;
use ridgeprint_files::table;
use serde::Serialize;

use super::recogniser::{Recogniser, model_of};
use super::{EXIT_NO, Options, print_bytes};
use crate::pair_list;

#[derive(Args)]
pub struct Compare {
    /// An image, a template, a minutiae record, or a container of one finger
    #[arg(required_unless_present = "pairs")]
    a: Option<PathBuf>,
    /// Another
    #[arg(required_unless_present = "pairs")]
    b: Option<PathBuf>,
    /// Compare each pair in a CSV file of `a,b` paths, relative to that file, and write CSV
    #[arg(long, value_name = "FILE", conflicts_with_all = ["a", "b"])]
    pairs: Option<PathBuf>,
}

#[derive(Serialize)]
struct Row {
    a: String,
    b: String,
    cosine: Option<f32>,
    score: Option<f32>,
    #[serde(rename = "match")]
    is_match: Option<bool>,
    error: Option<String>,
}

impl Compare {
    pub fn run(self, options: &Options) -> Result<ExitCode> {
        let recogniser = Recogniser::new(options)?;
        match (self.a, self.b, self.pairs) {
            (Some(a), Some(b), None) => compare_two(&a, &b, &recogniser, options),
            (_, _, Some(list)) => compare_list(&list, &recogniser, options).map(|()| ExitCode::SUCCESS),
            _ => bail!("give two prints, or --pairs FILE"),
        }
    }
}

fn compare_two(a: &Path, b: &Path, recogniser: &Recogniser, options: &Options) -> Result<ExitCode> {
    let model = model_of(a).or_else(|| model_of(b));
    let (a, b) = rayon::join(|| recogniser.analyse_beside(a, model), || recogniser.analyse_beside(b, model));
    let result = recogniser.compare(&a?.0, &b?.0)?;
    options.print(&result, || {
        let verdict = if result.is_match { "match" } else { "no match" };
        format!(
            "{verdict}: score {:.1} (threshold {}), cosine {:.3}",
            result.score,
            options.threshold.score(),
            result.cosine
        )
    })?;
    Ok(if result.is_match { ExitCode::SUCCESS } else { ExitCode::from(EXIT_NO) })
}

fn compare_list(list: &Path, recogniser: &Recogniser, options: &Options) -> Result<()> {
    let pairs = pair_list::read(list)?;
    let names: BTreeSet<&String> = pairs.iter().flatten().collect();
    let models: BTreeMap<_, _> =
        names.into_par_iter().map(|name| (name, model_of(&table::resolve(list, name)))).collect();
    let model = |[a, b]: &[String; 2]| models[a].or(models[b]).unwrap_or(recogniser.engine.model());
    let wanted: BTreeSet<_> =
        pairs.iter().flat_map(|pair| pair.each_ref().map(|name| (name, model(pair)))).collect();
    let extract = |(name, model): (&String, ModelId)| {
        let found = recogniser.analyse_beside(&table::resolve(list, name), Some(model));
        found.map(|(template, _)| template).map_err(|error| format!("{error:#}"))
    };
    let templates: BTreeMap<_, _> = wanted.into_par_iter().map(|print| (print, extract(print))).collect();
    let row = |pair @ [a, b]: &[String; 2]| {
        let (result, error) = match (&templates[&(a, model(pair))], &templates[&(b, model(pair))]) {
            (Ok(a), Ok(b)) => match recogniser.compare(a, b) {
                Ok(result) => (Some(result), None),
                Err(error) => (None, Some(error.to_string())),
            },
            (Err(error), _) | (_, Err(error)) => (None, Some(error.clone())),
        };
        let (cosine, score) = result.map(|result| (result.cosine, result.score)).unzip();
        Row {
            a: a.clone(),
            b: b.clone(),
            cosine,
            score,
            is_match: result.map(|result| result.is_match),
            error,
        }
    };
    let rows: Vec<Row> = pairs.par_iter().map(row).collect();
    if options.json {
        return options.print(&rows, String::new);
    }
    let output = b"a,b,cosine,score,match,error\n".to_vec();
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(output);
    for row in rows {
        writer.serialize(Row {
            a: as_text(row.a),
            b: as_text(row.b),
            error: row.error.map(as_text),
            ..row
        })?;
    }
    print_bytes(&writer.into_inner()?)
}

/// A spreadsheet runs a cell that starts like a formula. Each of these cells starts with a
/// relative path, which `./` leaves the same.
pub fn as_text(cell: String) -> String {
    if cell.starts_with(['=', '+', '-', '@']) { format!("./{cell}") } else { cell }
}
