//! The templates of a labelled set, for `eval` and `calibrate`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use ridgeprint_trainer::evaluation::Labelled;

use super::recogniser::Recogniser;

/// The pairs of a set grow as its square: this many prints make 50 million.
const MOST_PRINTS: usize = 10_000;

impl Recogniser {
    /// Every print of a labelled set. Those that are refused are reported, and kept with their causes.
    pub fn set(&self, paths: &[(usize, PathBuf)]) -> Result<(Vec<Labelled>, Vec<String>)> {
        let count = paths.len();
        ensure!(
            count <= MOST_PRINTS,
            "{count} prints make too many pairs; split them into sets of at most {MOST_PRINTS}"
        );
        let print = |(finger, path): &(usize, PathBuf)| {
            let template = self.template(path);
            let refusal = template.as_ref().err().map(|error| format!("{error:#}"));
            refusal.iter().for_each(|refusal| eprintln!("refused {refusal}"));
            (Labelled { finger: *finger, template: template.ok() }, refusal)
        };
        let (prints, refusals): (_, Vec<_>) = paths.par_iter().map(print).unzip();
        Ok((prints, refusals.into_iter().flatten().collect()))
    }
}
