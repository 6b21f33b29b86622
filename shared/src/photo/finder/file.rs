//! The finder's weights as a safetensors file, a byte a weight.

use safetensors::SafeTensors;
use safetensors::tensor::TensorView;

use super::Network;
use crate::model::Precision;
use crate::model::precision::{Stored, StoredTensor, restore, store};
use crate::network::Parameters;
use crate::{Error, Result};

impl Network {
    /// This network with the weights in a file.
    pub(super) fn filled(self, file: &[u8]) -> Result<Self> {
        let invalid = |cause: String| Error::InvalidModel(format!("it is not a fingertip finder ({cause})"));
        let file = SafeTensors::deserialize(file).map_err(|cause| invalid(cause.to_string()))?;
        let tensor = |view: TensorView| StoredTensor {
            dtype: view.dtype(),
            shape: view.shape().to_vec(),
            bytes: view.data().to_vec(),
        };
        let stored: Stored = file.iter().map(|(path, view)| (path.to_owned(), tensor(view))).collect();
        let mut missing = None;
        let network = self.with_weights(|path, shape| {
            restore(&stored, path, shape).or_else(|| {
                missing = Some(format!("it has no {path}"));
                None
            })
        });
        missing.map_or(Ok(network), |cause| Err(invalid(cause)))
    }

    /// The weights as a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let stored = store(&self.weights(), Precision::Int8);
        let views = stored.iter().map(|(path, StoredTensor { dtype, shape, bytes })| {
            (path, TensorView::new(*dtype, shape.clone(), bytes).expect("bytes fill the shape"))
        });
        safetensors::serialize(views, None).expect("tensors are valid")
    }
}
