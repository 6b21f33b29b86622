//! The engine as the commands use it: on files, whatever kind of print they hold.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use ridgeprint::template::TEMPLATE_BYTES;
use ridgeprint::{Analysis, Comparison, Engine, Enrolment, Model, ModelId, ReadOptions, Template, Threshold};
use ridgeprint_core::WritableStore;
use ridgeprint_files as files;

use super::Options;

pub struct Recogniser {
    pub model: Model,
    pub engine: Engine,
    options: ReadOptions,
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

    pub fn of(model: Model, options: &Options) -> Result<Self> {
        if !model.comparer()?.is_calibrated() {
            eprintln!(
                "this model is not calibrated, so every score is 0; train it further, or run `ridgeprint calibrate`"
            );
        }
        Self::without_warning(model, options)
    }

    pub fn without_warning(model: Model, options: &Options) -> Result<Self> {
        let &Options { dpi, source, threshold, .. } = options;
        Ok(Self { engine: Engine::new(&model)?, model, options: ReadOptions { dpi, source }, threshold })
    }

    /// The template in a file or of an image, and for an image how it came about. A template may be of an
    /// earlier release's model, and an image is then read with that if it is to meet a `partner` of it.
    pub fn analyse_beside(
        &self,
        path: &Path,
        partner: Option<ModelId>,
    ) -> Result<(Template, Option<Analysis>)> {
        files::naming(path, || {
            let bytes = files::read_print(path)?;
            let model = Template::model_of(&bytes).or(partner).unwrap_or(self.engine.model());
            Ok(self.engine.for_model(model).examine(&bytes, self.options)?)
        })
    }

    /// The template of this recogniser's own model.
    pub fn template(&self, path: &Path) -> Result<Template> {
        files::naming(path, || Ok(self.engine.read(&files::read_print(path)?, self.options)?))
    }

    /// The fingers in a file. Those of a card that give no template are reported.
    pub fn person(&self, path: &Path) -> Result<Enrolment> {
        files::naming(path, || {
            let fingers = self.engine.read_fingers(&files::read_print(path)?, self.options)?;
            fingers.refused.iter().for_each(|line| eprintln!("warning: {}: {line}", path.display()));
            Ok(fingers.enrolment()?)
        })
    }

    pub fn compare(&self, a: &Template, b: &Template) -> Result<Comparison> {
        Ok(self.engine.compare(a, b, self.threshold)?)
    }
}

/// The model of the template in a file. A pipe is not looked into, since it can be read only once.
pub fn model_of(path: &Path) -> Option<ModelId> {
    let mut start = Vec::new();
    File::open(Some(path).filter(|path| path.is_file())?)
        .ok()?
        .take(TEMPLATE_BYTES as u64)
        .read_to_end(&mut start)
        .ok()?;
    Template::model_of(&start)
}
