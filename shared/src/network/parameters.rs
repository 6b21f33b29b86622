//! Moving a burn network's parameters to and from the host.

use burn::module::{Module, ParamId};
use burn::tensor::TensorData;
use burn_store::{ModuleSnapshot, bridge};

use super::{Array, Weights};

/// The id of the parameter at `path`. An optimiser files its state under it, so it is the same in
/// every process.
pub fn parameter_id(path: &str) -> ParamId {
    ParamId::from(u64::from(crc32fast::hash(path.as_bytes())))
}

/// A whole network's parameters, by their paths.
pub trait Parameters: Module {
    /// Copies the parameters from their device. This blocks, so it is not for WebGPU.
    fn weights(&self) -> Weights {
        let read = |tensor| {
            let data = bridge::to_data(tensor).expect("a parameter can be read from its device");
            (tensor.name.clone(), Array { shape: data.shape().to_vec(), values: data.iter().collect() })
        };
        self.collect(None, None, false).iter().map(read).collect()
    }

    /// Replaces each parameter for which `source`, given its path and shape, has values.
    fn with_weights(mut self, mut source: impl FnMut(&str, &[usize]) -> Option<Vec<f32>>) -> Self {
        let replacements = self.collect(None, None, false).into_iter().filter_map(|old| {
            let data = TensorData::new(source(&old.name, &old.shape)?, old.shape.clone());
            Some(bridge::from_data(data, old.name.clone(), Some(parameter_id(&old.name).val())))
        });
        self.apply(replacements.collect(), None, None, false);
        self
    }
}

impl<M: Module> Parameters for M {}
