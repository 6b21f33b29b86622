//! Bringing tensors to the host in one transfer, since on a GPU each one waits for the device.

use burn::tensor::Tensor;

use crate::{Error, Result};

/// The tensors' values, in the order that they were given.
pub struct Parts(std::vec::IntoIter<Vec<f32>>);

impl Parts {
    /// The next tensor's values; none, past the last.
    pub fn next(&mut self) -> Vec<f32> {
        self.0.next().unwrap_or_default()
    }
}

pub async fn read_back(tensors: impl IntoIterator<Item = Tensor<1>>) -> Result<Parts> {
    let (lens, tensors): (Vec<_>, Vec<_>) =
        tensors.into_iter().map(|tensor| (tensor.dims()[0], tensor)).unzip();
    let failed = |cause: &dyn std::fmt::Display| Error::Device(cause.to_string());
    let data = Tensor::cat(tensors, 0).into_data_async().await.map_err(|cause| failed(&cause))?;
    let mut values = data.as_slice::<f32>().map_err(|cause| failed(&cause))?;
    let parts: Vec<_> =
        lens.into_iter().map(|len| values.split_off(..len).unwrap_or_default().to_vec()).collect();
    Ok(Parts(parts.into_iter()))
}
