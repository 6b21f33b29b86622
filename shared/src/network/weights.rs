//! A network's parameters as named arrays on the host.

use std::collections::BTreeMap;

use burn::module::{Module, ModuleMapper, ModuleVisitor, Param, ParamId};
use burn::tensor::{Tensor, TensorData};

/// One parameter: a `[taps, outputs]` weight or a value for each output.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// The size along each axis.
    pub shape: Vec<usize>,
    /// The values, row by row.
    pub values: Vec<f32>,
}

/// Parameters by their dotted paths, such as `trunk.filters.weight`.
pub type Weights = BTreeMap<String, Array>;

/// The id of the parameter at `path`. An optimiser files its state under it, so it is the same in
/// every process.
pub fn parameter_id(path: &str) -> ParamId {
    ParamId::from(u64::from(crc32fast::hash(path.as_bytes())))
}

/// A whole network's parameters, by their paths.
pub trait Parameters: Module {
    /// Copies the parameters from their device. This blocks, so it is not for WebGPU.
    fn weights(&self) -> Weights {
        let mut reader = Reader::default();
        self.visit(&mut reader);
        reader.weights
    }

    /// Replaces each parameter for which `source`, given its path and shape, has values.
    fn with_weights(self, source: impl FnMut(&str, &[usize]) -> Option<Vec<f32>>) -> Self {
        self.map(&mut Writer { path: Vec::new(), source })
    }
}

impl<M: Module> Parameters for M {}

#[derive(Default)]
struct Reader {
    path: Vec<String>,
    weights: Weights,
}

impl ModuleVisitor for Reader {
    fn enter_module(&mut self, name: &str, _: &str) {
        self.path.push(name.to_owned());
    }

    fn exit_module(&mut self, _: &str, _: &str) {
        self.path.pop();
    }

    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        let array = Array { shape: param.dims().to_vec(), values: param.val().into_data().iter().collect() };
        self.weights.insert(self.path.join("."), array);
    }
}

struct Writer<F> {
    path: Vec<String>,
    source: F,
}

impl<F: FnMut(&str, &[usize]) -> Option<Vec<f32>>> ModuleMapper for Writer<F> {
    fn enter_module(&mut self, name: &str, _: &str) {
        self.path.push(name.to_owned());
    }

    fn exit_module(&mut self, _: &str, _: &str) {
        self.path.pop();
    }

    fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        let (path, shape) = (self.path.join("."), param.dims());
        let Some(values) = (self.source)(&path, &shape) else { return param };
        let mut param =
            Param::from_tensor(Tensor::from_data(TensorData::new(values, shape), &param.device()));
        param.id = parameter_id(&path);
        param
    }
}
