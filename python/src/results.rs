//! The classes that Python users hold.

use std::hash::{DefaultHasher, Hash, Hasher};

use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyType};

use crate::Result;

/// A print, reduced to what is needed to compare it. It is biometric data: store it as such.
#[pyclass(frozen, eq, module = "ridgeprint")]
#[derive(PartialEq)]
pub struct Template(pub ridgeprint::Template);

#[pymethods]
impl Template {
    /// Reads the bytes of `to_bytes`, or of a `.rpt` file.
    #[classmethod]
    fn from_bytes(_class: &Bound<PyType>, data: std::borrow::Cow<[u8]>) -> Result<Self> {
        Ok(Self(ridgeprint::Template::from_bytes(&data)?))
    }

    /// The same bytes as a `.rpt` file: 4,096 for each finger.
    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// 512 values of float32, of unit length. A record's says nothing of the finger.
    #[getter]
    fn embedding<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        float_array(py, &self.0.embedding())
    }

    /// The identity of the model that made this template, and the only one that can compare it.
    #[getter]
    fn model(&self) -> String {
        self.0.model().to_string()
    }

    /// From 0 to 100: how much of the print another impression could confirm.
    #[getter]
    fn quality(&self) -> u8 {
        self.0.quality()
    }

    /// How many fingers it holds: one, or up to four of a hand or a slap.
    #[getter]
    fn fingers(&self) -> usize {
        self.0.finger_count()
    }

    /// Whether it was made from a standard minutiae record.
    #[getter]
    fn is_record(&self) -> bool {
        self.0.is_record()
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyAny>, (Vec<u8>,))> {
        Ok((this.get_type().getattr("from_bytes")?, (this.get().to_bytes(),)))
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.to_bytes().hash(&mut hasher);
        hasher.finish()
    }

    fn __repr__(&self) -> String {
        format!("<ridgeprint.Template of quality {}, by model {}>", self.quality(), self.model())
    }
}

/// The verdict on two prints. It is true if they match.
#[pyclass(frozen, eq, get_all, module = "ridgeprint")]
#[derive(PartialEq)]
pub struct Comparison {
    /// Whether `score` reaches the threshold.
    r#match: bool,
    /// −10·log₁₀ of the share of impostors who would score as high: 40 is one in 10,000.
    score: f32,
    /// The cosine of the two embeddings.
    cosine: f32,
}

impl From<ridgeprint::Comparison> for Comparison {
    fn from(ridgeprint::Comparison { is_match, score, cosine }: ridgeprint::Comparison) -> Self {
        Self { r#match: is_match, score, cosine }
    }
}

#[pymethods]
impl Comparison {
    #[new]
    fn new(r#match: bool, score: f32, cosine: f32) -> Self {
        Self { r#match, score, cosine }
    }

    fn __getnewargs__(&self) -> (bool, f32, f32) {
        (self.r#match, self.score, self.cosine)
    }

    /// Otherwise `if engine.compare(a, b):` would admit everybody.
    fn __bool__(&self) -> bool {
        self.r#match
    }

    fn __repr__(&self) -> String {
        let verdict = if self.r#match { "True" } else { "False" };
        format!("Comparison(match={verdict}, score={:.1}, cosine={:.3})", self.score, self.cosine)
    }
}

/// A NumPy array of one dimension.
pub fn float_array<'py>(py: Python<'py>, values: &[f32]) -> PyResult<Bound<'py, PyAny>> {
    let bytes = PyByteArray::new_with(py, size_of_val(values), |bytes| {
        bytes
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(values)
            .for_each(|(bytes, value)| *bytes = value.to_ne_bytes());
        Ok(())
    })?;
    py.import("numpy")?.call_method1("frombuffer", (bytes, "float32"))
}
