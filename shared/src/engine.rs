//! A model, loaded on a device and ready to use.

use std::sync::OnceLock;

use crate::extraction::{Analysis, Backend, Extractor};
use crate::photo::Finder;
use crate::{Assessment, Comparer, Comparison, Hit, Image, Model, ModelId, Result, Template, Threshold};

/// Extracts and compares templates. One engine can serve many threads at once.
pub struct Engine {
    extractor: Extractor,
    comparer: Comparer,
    /// Loaded when the first photo comes.
    finder: OnceLock<Finder>,
    /// That of the first release's model, loaded when one of its templates comes.
    first: OnceLock<Box<Self>>,
}

impl Engine {
    /// An engine that runs `model` on the CPU.
    pub fn new(model: &Model) -> Result<Self> {
        Self::on(model, Backend::Cpu)
    }

    /// An engine that runs `model` on a `backend`.
    #[doc(hidden)]
    pub fn on(model: &Model, backend: Backend) -> Result<Self> {
        #[cfg(feature = "shipped-model")]
        let detector = || Ok(Model::shipped());
        #[cfg(not(feature = "shipped-model"))]
        let detector = || {
            let cause = "a `paper` model needs the shipped one as its detector; build with the `shipped-model` feature";
            Err(crate::Error::InvalidModel(cause.into()))
        };
        Self::with_detector(model, backend, detector)
    }

    /// The same, where `detector` gives the `compact` model that makes a `paper` model's refusals.
    #[doc(hidden)]
    pub fn with_detector(
        model: &Model,
        backend: Backend,
        detector: impl FnOnce() -> Result<Model>,
    ) -> Result<Self> {
        Ok(Self {
            comparer: model.comparer()?,
            extractor: Extractor::new(model, backend, detector)?,
            finder: OnceLock::new(),
            first: OnceLock::new(),
        })
    }

    /// Supplies the weights that find fingertips in photos, from `finder.safetensors`. Only a build
    /// without the `shipped-model` feature needs this. The first weights that an engine has are kept.
    pub fn load_finder(&self, file: &[u8]) -> Result<()> {
        _ = self.finder.set(Finder::from_bytes(file)?);
        Ok(())
    }

    fn finder(&self) -> Result<&Finder> {
        #[cfg(feature = "shipped-model")]
        self.finder.get_or_init(Finder::shipped);
        self.finder.get().ok_or(crate::Error::FinderMissing)
    }

    /// The engine that reads images so that they compare with templates of `model`. That is this one,
    /// unless it runs the shipped model and `model` is an earlier release's.
    pub fn for_model(&self, model: ModelId) -> &Self {
        #[cfg(feature = "shipped-model")]
        if model != self.model()
            && self.first.get().is_none()
            && Model::shipped().id() == self.model()
            && let Some(first) = Model::released(&model.to_string())
        {
            self.first.get_or_init(|| Box::new(Self::new(&first).expect("a released model runs")));
        }
        self.first.get().filter(|first| first.model() == model).map_or(self, |first| first)
    }

    /// The part of this engine that compares, which can be sent elsewhere.
    pub fn comparer(&self) -> &Comparer {
        &self.comparer
    }

    /// The identity of the model in use.
    pub fn model(&self) -> ModelId {
        self.comparer.model()
    }

    /// The template of a reader's print, or of a photo of a fingertip or a hand. This blocks, which WebGPU does not allow: there, use
    /// [`analyse`](Self::analyse).
    pub fn extract(&self, image: &Image) -> Result<Template> {
        Ok(pollster::block_on(self.analyse(image))?.template)
    }

    /// The template of the print in `image`, with its minutiae and the stages that led to it.
    pub async fn analyse(&self, image: &Image) -> Result<Analysis> {
        self.extractor.analyse(image, || self.finder()).await
    }

    /// Says quickly whether a camera's `frame` is worth extracting, and if not, what to do.
    pub fn assess(&self, frame: &Image) -> Result<Assessment> {
        Ok(Assessment::of(&frame.picture(), self.finder()?))
    }

    /// Decides whether two templates are of one finger. Their order makes no difference.
    pub fn compare(&self, a: &Template, b: &Template, threshold: Threshold) -> Result<Comparison> {
        self.for_model(a.model()).comparer.compare(a, b, threshold)
    }

    /// See [`Comparer::rank`].
    pub fn rank<'a>(
        &self,
        probe: &Template,
        candidates: impl Iterator<Item = &'a [Template]>,
        among: usize,
        threshold: Threshold,
    ) -> Result<Vec<(usize, Comparison)>> {
        self.comparer.rank(probe, candidates, among, threshold)
    }

    /// The `top` best of a `shortlist` that was drawn from `among` entries, wherever those are kept.
    pub fn identify(
        &self,
        probe: &Template,
        shortlist: &[(String, Template)],
        among: usize,
        top: usize,
        threshold: Threshold,
    ) -> Result<Vec<Hit>> {
        let entries = shortlist.iter().map(|(id, template)| (id.clone(), template.clone().into())).collect();
        let shortlist = ridgeprint_core::Shortlist { entries, among, damage: Vec::new() };
        shortlist.rank(&self.comparer, probe, top, threshold)
    }
}
