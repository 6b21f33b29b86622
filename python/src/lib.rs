//! Bindings that the Python package calls. They only convert values, and let go of the GIL while they work.
//!
//! `ridgeprint/_native.pyi` has their types.

mod engine;
mod gallery;
mod input;
mod results;

use pyo3::prelude::*;

pyo3::import_exception!(ridgeprint._errors, RidgeprintError);

/// A library error on its way to Python.
struct Failure(ridgeprint::Error);

impl From<ridgeprint::Error> for Failure {
    fn from(error: ridgeprint::Error) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(Failure(error): Failure) -> Self {
        RidgeprintError::new_err((error.to_string(), error.code()))
    }
}

type Result<T> = std::result::Result<T, Failure>;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        engine::Engine,
        gallery::Gallery,
        input::decode,
        results::{Comparison, Template},
    };

    #[pymodule_export]
    const MAX_FILE_BYTES: usize = ridgeprint::image::MAX_FILE_BYTES;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
