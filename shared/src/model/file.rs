//! A model as a safetensors file that describes itself. `docs/formats.md` has the layout.

use std::collections::HashMap;

use safetensors::SafeTensors;
use safetensors::tensor::TensorView;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::precision::{Stored, StoredTensor};
use super::{Description, Model};
use crate::image::Preprocessing;
use crate::{Error, ModelId, Result};

const METADATA_KEY: &str = "ridgeprint";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format_version: u32,
    #[serde(flatten)]
    content: T,
}

fn invalid(cause: impl std::fmt::Display) -> Error {
    Error::InvalidModel(cause.to_string())
}

impl Model {
    /// Reads a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let not_safetensors = |cause| invalid(format_args!("it is not a whole safetensors file ({cause})"));
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(not_safetensors)?;
        let json = header.metadata().as_ref().and_then(|metadata| metadata.get(METADATA_KEY));
        let json = json.ok_or_else(|| invalid("it was not written by Ridgeprint"))?;
        let Versioned::<serde_json::Value> { format_version, content } =
            serde_json::from_str(json).map_err(invalid)?;
        if format_version != VERSION {
            return Err(invalid(format_args!(
                "it has format version {format_version}; upgrade Ridgeprint to read it"
            )));
        }
        let description: Description = serde_json::from_value(content).map_err(invalid)?;
        if !description.architecture.is_reasonable() || !description.preprocessing.is_reasonable() {
            return Err(invalid("its sizes are out of range"));
        }
        let file = SafeTensors::deserialize(bytes).map_err(not_safetensors)?;
        let tensors = file.iter().map(|(path, view)| {
            let tensor = StoredTensor {
                dtype: view.dtype(),
                shape: view.shape().to_vec(),
                bytes: view.data().to_vec(),
            };
            (path.to_owned(), tensor)
        });
        Ok(Self::assemble(description, tensors.collect()))
    }

    /// The model as a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let described = Versioned { format_version: VERSION, content: &self.description };
        let json = serde_json::to_string(&described).expect("a description is plain data");
        let views = self.tensors.iter().map(|(path, tensor)| {
            (
                path,
                TensorView::new(tensor.dtype, tensor.shape.clone(), &tensor.bytes)
                    .expect("bytes fill the shape"),
            )
        });
        safetensors::serialize(views, Some(HashMap::from([(METADATA_KEY.to_owned(), json)])))
            .expect("tensors are valid")
    }

    pub(super) fn assemble(description: Description, tensors: Stored) -> Self {
        // Templates carry this hash, so what goes into it can never change.
        let Preprocessing { dpi, mean_radius, deviation_radius, deviation_floor } = description.preprocessing;
        let mut hash = Sha256::new();
        for value in [dpi, mean_radius as f32, deviation_radius as f32, deviation_floor] {
            hash.update(value.to_le_bytes());
        }
        for (path, tensor) in &tensors {
            hash.update(path);
            hash.update((tensor.bytes.len() as u64).to_le_bytes());
            hash.update(&tensor.bytes);
        }
        let hash = hash.finalize();
        Self { description, tensors, id: ModelId(std::array::from_fn(|index| hash[index])) }
    }
}
