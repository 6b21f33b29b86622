//! The engine as the commands use it: on files, which may be images or templates.

use std::path::Path;

use anyhow::{Result, ensure};
use ridgeprint::{
    Analysis, Comparison, Dpi, Engine, Enrolment, Image, ImageSource, Model, Template, Threshold,
};
use ridgeprint_core::WritableStore;
use ridgeprint_files as files;

use super::Options;

pub struct Recogniser {
    pub model: Model,
    pub engine: Engine,
    dpi: Option<Dpi>,
    source: Option<ImageSource>,
    threshold: Threshold,
}

impl Recogniser {
    pub fn new(options: &Options) -> Result<Self> {
        Self::of(options.model()?, options)
    }

    /// With the gallery's own model, unless `--model` names a copy of it, such as a recalibrated one.
    pub fn for_store(store: &dyn WritableStore, options: &Options) -> Result<Self> {
        let model = options.named_model()?.map_or_else(|| Model::of_store(store), Ok)?;
        let (given, own) = (model.id(), store.model_id());
        ensure!(
            given == own,
            "the gallery was made by model {own}, not by {given}; leave out --model to use its own"
        );
        Self::of(model, options)
    }

    fn of(model: Model, options: &Options) -> Result<Self> {
        if !model.comparer()?.is_calibrated() {
            eprintln!(
                "this model is not calibrated, so every score is 0; train it further, or run `ridgeprint calibrate`"
            );
        }
        Self::without_warning(model, options)
    }

    pub fn without_warning(model: Model, options: &Options) -> Result<Self> {
        let &Options { dpi, source, threshold, .. } = options;
        Ok(Self { engine: Engine::new(&model)?, model, dpi, source, threshold })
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
            let image = self.source.into_iter().fold(files::decode(&bytes, self.dpi)?, Image::with_source);
            let analysis = pollster::block_on(self.engine.analyse(&image))?;
            Ok((analysis.template.clone(), Some(analysis)))
        })
    }

    pub fn template(&self, path: &Path) -> Result<Template> {
        Ok(self.analyse(path)?.0)
    }

    /// The fingers in a file.
    pub fn person(&self, path: &Path) -> Result<Enrolment> {
        Ok(self.template(path)?.into())
    }

    /// Compares two templates that came from this recogniser.
    pub fn compare(&self, a: &Template, b: &Template) -> Comparison {
        self.engine.compare(a, b, self.threshold).expect("templates are checked as they are read")
    }
}
