//! The finder's weights as a safetensors file, a byte a weight.

use safetensors::SafeTensors;
use safetensors::tensor::TensorView;

use super::network::Layers;
use crate::model::precision::{Stored, StoredTensor};
use crate::network::{IntegerConv, Scope};
use crate::{Error, Result};

impl Layers<IntegerConv> {
    /// The network in a file.
    pub(super) fn from_bytes(file: &[u8]) -> Result<Self> {
        let invalid = |cause: String| Error::InvalidModel(format!("it is not a fingertip finder ({cause})"));
        let file = SafeTensors::deserialize(file).map_err(|cause| invalid(cause.to_string()))?;
        let tensor = |view: TensorView| StoredTensor {
            dtype: view.dtype(),
            shape: view.shape().to_vec(),
            bytes: view.data().to_vec(),
        };
        let stored: Stored = file.iter().map(|(path, view)| (path.to_owned(), tensor(view))).collect();
        Self::new(&Scope::new(&|path, config| {
            IntegerConv::load(&stored, path, config).map_err(|_| invalid(format!("it has no {path}")))
        }))
    }
}

#[cfg(feature = "burn")]
impl super::network::Network {
    /// The weights as a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        use crate::model::precision::{Precision, store};
        use crate::network::Parameters;

        let stored = store(&self.weights(), Precision::Int8);
        let views = stored.iter().map(|(path, StoredTensor { dtype, shape, bytes })| {
            (path, TensorView::new(*dtype, shape.clone(), bytes).expect("bytes fill the shape"))
        });
        safetensors::serialize(views, None).expect("tensors are valid")
    }
}
