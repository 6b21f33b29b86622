//! A network's parameters as named arrays on the host.

use std::collections::BTreeMap;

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
