//! The finder's weights as a safetensors file, a byte a weight.

use safetensors::SafeTensors;
use safetensors::tensor::TensorView;

use super::network::Layers;
use crate::model::precision::{Stored, StoredTensor};
use crate::network::{IntegerConv, Scope};
use crate::{Error, Result};

fn invalid(cause: impl std::fmt::Display) -> Error {
    Error::InvalidModel(format!("it is not a fingertip finder ({cause})"))
}

fn tensors(file: &[u8]) -> Result<Stored> {
    let tensor = |view: TensorView| StoredTensor {
        dtype: view.dtype(),
        shape: view.shape().to_vec(),
        bytes: view.data().to_vec(),
    };
    let file = SafeTensors::deserialize(file).map_err(invalid)?;
    Ok(file.iter().map(|(path, view)| (path.to_owned(), tensor(view))).collect())
}

impl Layers<IntegerConv> {
    /// The network in a file.
    pub(super) fn from_bytes(file: &[u8]) -> Result<Self> {
        let stored = tensors(file)?;
        Self::new(&Scope::new(&|path, config| {
            IntegerConv::load(&stored, path, config).map_err(|_| invalid(format!("it has no {path}")))
        }))
    }
}

#[cfg(feature = "burn")]
impl super::network::Network {
    /// This network with the weights in a file.
    pub fn filled(self, file: &[u8]) -> Result<Self> {
        use crate::network::Parameters;

        Layers::from_bytes(file)?;
        let stored = tensors(file)?;
        Ok(self.with_weights(|path, shape| crate::model::precision::restore(&stored, path, shape)))
    }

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
