//! How many bits a weight is stored in.

use std::collections::BTreeMap;

use half::f16;
use safetensors::Dtype;

use crate::network::{Array, Weights};

/// The number format of a model file's weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// Exact: for checkpoints.
    F32,
    /// For teachers, from which training goes on. Biases and statistics stay exact.
    F16,
    /// For students: a byte a weight, with a scale for each output channel and exact biases.
    Int8,
}

impl super::Model {
    /// The number format of this model's weights.
    pub fn precision(&self) -> Precision {
        let has = |dtype| self.tensors.values().any(|tensor| tensor.dtype == dtype);
        match (has(Dtype::I8), has(Dtype::F16)) {
            (true, _) => Precision::Int8,
            (_, true) => Precision::F16,
            _ => Precision::F32,
        }
    }
}

/// A tensor as it lies in the file.
#[derive(Clone)]
pub struct StoredTensor {
    pub dtype: Dtype,
    pub shape: Vec<usize>,
    pub bytes: Vec<u8>,
}

pub type Stored = BTreeMap<String, StoredTensor>;

fn scale_path(path: &str) -> String {
    format!("{path}_scale")
}

/// The steps from zero to a weight's largest value. The embedder is half of a student, and its
/// accuracy is the same with six bits, which compress far better.
fn int8_steps(path: &str) -> f32 {
    if path.starts_with("embedder.") { 31.0 } else { 127.0 }
}

/// A weight in so many `steps` to either side of zero, and the size of a step for each of its `outputs`.
fn rounded(values: &[f32], outputs: usize, steps: f32) -> (Vec<i8>, Vec<f32>) {
    let largest = |output| values[output..].iter().step_by(outputs).fold(1e-12f32, |m, v| m.max(v.abs()));
    let scales: Vec<f32> = (0..outputs).map(|output| largest(output) / steps).collect();
    let bytes = values.iter().zip(scales.iter().cycle()).map(|(value, scale)| (value / scale).round() as i8);
    (bytes.collect(), scales)
}

/// The weight at `path` as bytes, with each output's scale, if it is there, has this `shape` and is finite.
pub fn bytes_of(
    stored: &Stored,
    path: &str,
    shape @ [_, outputs]: [usize; 2],
) -> Option<(Vec<i8>, Vec<f32>)> {
    match stored.get(path).filter(|tensor| tensor.shape == shape)? {
        StoredTensor { dtype: Dtype::I8, bytes, .. } => {
            let scales = restore(stored, &scale_path(path), &[outputs])?;
            Some((bytes.iter().map(|byte| byte.cast_signed()).collect(), scales))
        }
        _ => Some(rounded(&restore(stored, path, &shape)?, outputs, i8::MAX.into())),
    }
}

pub fn store(weights: &Weights, precision: Precision) -> Stored {
    let exact = |values: &[f32]| values.iter().flat_map(|value| value.to_le_bytes()).collect();
    let mut stored = Stored::new();
    for (path, Array { shape, values }) in weights {
        let (dtype, bytes) = match (precision, &shape[..]) {
            (Precision::Int8, &[_, outputs]) => {
                let (bytes, scales) = rounded(values, outputs, int8_steps(path));
                let tensor = StoredTensor { dtype: Dtype::F32, shape: vec![outputs], bytes: exact(&scales) };
                stored.insert(scale_path(path), tensor);
                (Dtype::I8, bytes.into_iter().map(i8::cast_unsigned).collect())
            }
            (Precision::F16, [_, _]) => {
                (Dtype::F16, values.iter().flat_map(|&v| f16::from_f32(v).to_le_bytes()).collect())
            }
            _ => (Dtype::F32, exact(values)),
        };
        stored.insert(path.clone(), StoredTensor { dtype, shape: shape.clone(), bytes });
    }
    stored
}

/// The values at `path`, if they are there, have this `shape` and are finite.
pub fn restore(stored: &Stored, path: &str, shape: &[usize]) -> Option<Vec<f32>> {
    let StoredTensor { dtype, bytes, .. } = stored.get(path).filter(|tensor| tensor.shape == shape)?;
    let values: Vec<f32> = match (dtype, shape) {
        (Dtype::F32, _) => bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
        (Dtype::F16, _) => {
            bytes.as_chunks().0.iter().map(|&bytes| f16::from_le_bytes(bytes).to_f32()).collect()
        }
        (Dtype::I8, &[_, outputs]) => {
            let scales = restore(stored, &scale_path(path), &[outputs])?;
            let mut values = Vec::with_capacity(bytes.len());
            for row in bytes.chunks_exact(outputs) {
                values.extend(
                    row.iter().zip(&scales).map(|(step, scale)| f32::from(step.cast_signed()) * scale),
                );
            }
            values
        }
        _ => return None,
    };
    values.iter().all(|value| value.is_finite()).then_some(values)
}
