//! One print against many.

use std::path::PathBuf;

use pyo3::prelude::*;
use ridgeprint::{Disk, EnrolOptions, Enrolment, Error, Threshold};

use crate::Result;
use crate::engine::Engine;
use crate::input::Encoded;
use crate::results::{Comparison, Template};

enum Place {
    Memory(ridgeprint::Gallery<Vec<u8>>),
    /// It is open for reading, and locked for writing only during a change, so other programs can share it.
    File(ridgeprint::Gallery<Disk>, PathBuf),
}

#[pyclass(frozen, module = "ridgeprint._native")]
pub struct Gallery {
    place: Place,
    /// Runs the model that made the entries.
    #[pyo3(get)]
    engine: Py<Engine>,
}

/// The two kinds of gallery have the same methods, and no trait.
macro_rules! reading {
    ($place:expr, |$gallery:ident| $call:expr) => {
        match $place {
            Place::Memory($gallery) => $call,
            Place::File($gallery, _) => $call,
        }
    };
}

macro_rules! changing {
    ($place:expr, |$gallery:ident| $call:expr) => {
        match $place {
            Place::Memory($gallery) => $call,
            Place::File(_, path) => Disk::writing(path, || ())
                .map_err(Error::from)
                .and_then(ridgeprint::Gallery::open)
                .and_then(|$gallery| $call),
        }
    };
}

#[pymethods]
impl Gallery {
    #[new]
    fn new(py: Python, engine: Py<Engine>, path: Option<PathBuf>) -> PyResult<Self> {
        let model = &engine.get().model;
        let (place, other) = py.detach(|| -> Result<_> {
            let Some(path) = path else {
                return Ok((Place::Memory(ridgeprint::Gallery::open_or_create(Vec::new(), model)?), None));
            };
            if !path.metadata().is_ok_and(|file| file.len() > 0) {
                ridgeprint::Gallery::open_or_create(
                    Disk::writing(&path, || ()).map_err(Error::from)?,
                    model,
                )?;
            }
            let gallery = ridgeprint::Gallery::open(Disk::reading(&path).map_err(Error::from)?)?;
            let other =
                (gallery.model_id() != model.id()).then(|| Engine::of(gallery.model()?)).transpose()?;
            Ok((Place::File(gallery, path), other))
        })?;
        Ok(Self { place, engine: other.map_or(Ok(engine), |other| Py::new(py, other))? })
    }

    fn count(&self, py: Python) -> usize {
        py.detach(|| reading!(&self.place, |gallery| gallery.len()))
    }

    fn get(&self, py: Python, id: &str) -> Result<Option<Template>> {
        Ok(py.detach(|| reading!(&self.place, |gallery| gallery.get(id)))?.map(Template))
    }

    fn add(&self, py: Python, entries: Vec<(String, Py<Template>)>) -> Result<()> {
        let entries: Vec<_> =
            entries.into_iter().map(|(id, template)| (id, template.get().0.clone())).collect();
        Ok(py.detach(|| changing!(&self.place, |gallery| gallery.add(&entries)))?)
    }

    fn ids(&self, py: Python) -> Result<Vec<String>> {
        Ok(py.detach(|| reading!(&self.place, |gallery| gallery.ids()))?)
    }

    /// Gives the names of all that person's fingers.
    fn enroll(
        &self,
        py: Python,
        id: &str,
        prints: Vec<Encoded>,
        finger: Option<&str>,
        replace: bool,
        allow_duplicate: bool,
    ) -> Result<Vec<String>> {
        let (engine, options) =
            (&self.engine.get().engine, EnrolOptions { replace, allow_duplicate, ..EnrolOptions::default() });
        py.detach(|| {
            let prints = prints.iter().map(|print| print.fingers(engine)?.enrolment());
            let fingers =
                Enrolment::enrol(engine.comparer(), prints.collect::<ridgeprint::Result<_>>()?, finger)?;
            let person = changing!(&self.place, |gallery| gallery.enrol(engine, id, fingers, options))?;
            Ok(person.fingers().iter().map(|finger| finger.name().into()).collect())
        })
    }

    fn verify(&self, py: Python, id: &str, probe: &Template, threshold: f32) -> Result<Comparison> {
        let (engine, threshold) = (&self.engine.get().engine, Threshold::new(threshold)?);
        Ok(py
            .detach(|| reading!(&self.place, |gallery| gallery.verify(engine, id, &probe.0, threshold)))?
            .into())
    }

    fn remove(&self, py: Python, id: &str) -> Result<bool> {
        Ok(py.detach(|| changing!(&self.place, |gallery| gallery.remove(id)))?)
    }

    fn search(
        &self,
        py: Python,
        probe: &Template,
        top: usize,
        threshold: f32,
    ) -> Result<Vec<(String, bool, f32, f32)>> {
        let (engine, threshold) = (&self.engine.get().engine, Threshold::new(threshold)?);
        let hits =
            py.detach(|| reading!(&self.place, |gallery| gallery.search(engine, &probe.0, top, threshold)))?;
        Ok(hits
            .into_iter()
            .map(|hit| (hit.id, hit.comparison.is_match, hit.comparison.score, hit.comparison.cosine))
            .collect())
    }
}
