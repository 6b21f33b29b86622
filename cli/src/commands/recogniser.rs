//! The engine as the commands use it: on files, which may be images or templates.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use ridgeprint::{Analysis, Comparison, Dpi, Engine, Model, Template, Threshold};
use ridgeprint_trainer::evaluation::Labelled;
use ridgeprint_trainer::files;

use super::Options;
use crate::store::Store;

/// The pairs of a set grow as its square: this many prints make 50 million.
const MOST_PRINTS: usize = 10_000;

pub struct Recogniser {
    pub model: Model,
    pub engine: Engine,
    dpi: Option<Dpi>,
    threshold: Threshold,
}

impl Recogniser {
    pub fn new(options: &Options) -> Result<Self> {
        Self::of(options.model()?, options)
    }

    /// With the gallery's own model, unless a copy of it is `named`, as one recalibrated.
    pub fn for_store(store: &mut dyn Store, named: Option<Model>, options: &Options) -> Result<Self> {
        let model = named.map_or_else(|| store.model(), Ok)?;
        let (given, own) = (model.id(), store.model_id());
        ensure!(
            given == own,
            "the gallery was made by model {own}, not by {given}; leave out --model to use its own"
        );
        Self::of(model, options)
    }

    fn of(model: Model, options: &Options) -> Result<Self> {
        if !model.description().calibration.is_known() {
            eprintln!(
                "this model is not calibrated, so every score is 0; train it further, or run `ridgeprint calibrate`"
            );
        }
        Ok(Self { engine: Engine::new(&model)?, model, dpi: options.dpi, threshold: options.threshold })
    }

    /// The template in a file or of an image, and for an image how it came about.
    pub fn analyse(&self, path: &Path) -> Result<(Template, Option<Analysis>)> {
        files::naming(path, || {
            let bytes = files::read_print(path)?;
            if Template::is_template(&bytes) {
                let template = Template::from_bytes(&bytes)?;
                template.check_model(self.engine.model())?;
                return Ok((template, None));
            }
            let analysis = pollster::block_on(self.engine.analyse(&files::decode(&bytes, self.dpi)?))?;
            Ok((analysis.template.clone(), Some(analysis)))
        })
    }

    pub fn template(&self, path: &Path) -> Result<Template> {
        Ok(self.analyse(path)?.0)
    }

    /// Compares two templates that came from this recogniser.
    pub fn compare(&self, a: &Template, b: &Template) -> Comparison {
        self.engine.compare(a, b, self.threshold).expect("templates are checked as they are read")
    }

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
