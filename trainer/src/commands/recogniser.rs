//! The engine as the commands use it: on files, which may be images or templates.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use ridgeprint::{Analysis, Comparison, Dpi, Engine, Model, Template, Threshold};

use super::Options;
use crate::evaluation::Labelled;
use crate::{dataset, files};

pub struct Recogniser {
    pub model: Model,
    engine: Engine,
    dpi: Option<Dpi>,
    threshold: Threshold,
}

impl Recogniser {
    pub fn new(options: &Options) -> Result<Self> {
        let model = options.model()?;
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

    /// Every print in a labelled folder. Those that are refused are reported and kept.
    pub fn folder(&self, folder: &Path) -> Result<Vec<Labelled>> {
        let prints = dataset::paths(folder, true)?.into_par_iter().map(|(finger, path)| {
            let template = self.template(&path).inspect_err(|error| eprintln!("refused {error:#}"));
            Labelled { finger, template: template.ok() }
        });
        Ok(prints.collect())
    }
}
