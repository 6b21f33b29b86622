//! Extraction and comparison.

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use ridgeprint::{Error, FingerPosition, Minutia, MinutiaKind, Model, Standard, Threshold};

use crate::input::Encoded;
use crate::results::{Comparison, Template, float_array};
use crate::{Failure, Result};

#[pyclass(frozen, module = "ridgeprint._native")]
pub struct Engine {
    pub(crate) model: Model,
    pub(crate) engine: ridgeprint::Engine,
}

/// The fields of `Analysis` in `ridgeprint/_results.py`, which makes arrays of the minutiae and the pixels.
#[derive(IntoPyObject)]
struct Findings {
    template: Template,
    advice: Option<&'static str>,
    dpi: u16,
    radians: f32,
    minutiae: Vec<(f32, f32, f32, f32, &'static str)>,
    iso: Vec<u8>,
    ansi: Vec<u8>,
    aligned: (Vec<u8>, usize),
}

type Finger = (Option<&'static str>, Vec<Template>);

impl Engine {
    pub(crate) fn of(model: Model) -> Result<Self> {
        Ok(Self { engine: ridgeprint::Engine::new(&model)?, model })
    }
}

/// Does `work` on threads that end with it, so that a process that forks has none to lose. Zero is one for each core.
fn in_parallel<T: Send>(py: Python, threads: usize, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    py.detach(|| {
        ThreadPoolBuilder::new()
            .num_threads(threads)
            .build_scoped(|thread| thread.run(), |pool| pool.install(work))
    })
    .map_err(|cause| PyRuntimeError::new_err(cause.to_string()))
}

#[pymethods]
impl Engine {
    #[new]
    fn new(py: Python, model: Option<&[u8]>) -> Result<Self> {
        py.detach(|| Self::of(model.map_or_else(|| Ok(Model::shipped()), Model::from_bytes)?))
    }

    fn model(&self) -> String {
        self.model.id().to_string()
    }

    fn extract(&self, py: Python, print: Encoded) -> Result<Template> {
        py.detach(|| Ok(Template(print.examine(&self.engine)?.0)))
    }

    /// The same by the model of `other`, or by the print's own if it is a template. Either may be an earlier release's.
    fn extract_beside(&self, py: Python, print: Encoded, other: Option<&Template>) -> Result<Template> {
        let model = print.model().or(other.map(|other| other.0.model())).unwrap_or(self.model.id());
        py.detach(|| Ok(Template(print.examine(self.engine.for_model(model))?.0)))
    }

    /// A template or an exception for each print.
    fn extract_many(&self, py: Python, prints: Vec<Encoded>, threads: usize) -> PyResult<Vec<Py<PyAny>>> {
        let extract = |print: &Encoded| Ok(Template(print.examine(&self.engine)?.0));
        let results: Vec<Result<Template>> =
            in_parallel(py, threads, || prints.par_iter().map(extract).collect())?;
        let object = |result| match result {
            Ok(template) => Py::new(py, template).map(Py::<Template>::into_any),
            Err(failure) => Ok(PyErr::from(failure).into_value(py).into_any()),
        };
        results.into_iter().map(object).collect()
    }

    /// Each finger's name and templates, and the lines on what was refused.
    fn fingers(&self, py: Python, print: Encoded) -> Result<(Vec<Finger>, Vec<String>)> {
        let found = py.detach(|| print.fingers(&self.engine))?;
        let fingers = found.fingers.into_iter().map(|finger| {
            (
                finger.position.map(FingerPosition::name),
                finger.impressions.into_iter().map(Template).collect(),
            )
        });
        Ok((fingers.collect(), found.refused))
    }

    fn analyse(&self, py: Python, image: Encoded) -> Result<Findings> {
        let analysis = py.detach(|| image.examine(&self.engine))?.1.ok_or(Error::MinutiaeRecord)?;
        let row = |&Minutia { position, radians, confidence, kind }: &Minutia| {
            let kind = match kind {
                MinutiaKind::Other => "other",
                MinutiaKind::Ending => "ending",
                MinutiaKind::Bifurcation => "bifurcation",
            };
            (position.x, position.y, radians, confidence, kind)
        };
        Ok(Findings {
            advice: analysis.advice().map(|advice| advice.message()),
            dpi: analysis.dpi.across(),
            radians: analysis.radians(),
            minutiae: analysis.minutiae.iter().map(row).collect(),
            iso: analysis.record(Standard::Iso),
            ansi: analysis.record(Standard::Ansi),
            aligned: (analysis.aligned_pixels(), analysis.aligned.width),
            template: Template(analysis.template),
        })
    }

    fn compare(&self, py: Python, a: &Template, b: &Template, threshold: f32) -> Result<Comparison> {
        py.detach(|| {
            Ok(self.engine.for_model(a.0.model()).compare(&a.0, &b.0, Threshold::new(threshold)?)?.into())
        })
    }

    /// Row by row, the score of each of `probes` against each of `references`.
    fn scores<'py>(
        &self,
        py: Python<'py>,
        probes: Vec<Py<Template>>,
        references: Vec<Py<Template>>,
        threads: usize,
    ) -> PyResult<Bound<'py, PyAny>> {
        let score = |(index, score): (usize, &mut f32)| {
            let (probe, reference) =
                (&probes[index / references.len()], &references[index % references.len()]);
            *score = self.engine.compare(&probe.get().0, &reference.get().0, Threshold::default())?.score;
            Ok::<_, Failure>(())
        };
        let mut scores = vec![0.0; probes.len() * references.len()];
        in_parallel(py, threads, || scores.par_iter_mut().enumerate().try_for_each(score))??;
        float_array(py, &scores)
    }
}
