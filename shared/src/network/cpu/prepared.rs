//! A layer's rounded weights, kept from one call to the next.

use std::sync::{Arc, Mutex, PoisonError};

use burn::backend::flex::FlexTensor;

use super::integer::Rounded;
use crate::network::ConvConfig;

/// The weight that was rounded last, and the result. Holding that tensor keeps its values
/// unchanged and its address its own, so the address tells whether the layer has another now.
#[derive(Clone, Debug, Default)]
pub struct Prepared(Arc<Mutex<Option<Rounding>>>);

type Rounding = (FlexTensor, Arc<Rounded>);

impl Prepared {
    pub(super) fn rounded(&self, config: ConvConfig, weight: &FlexTensor) -> Arc<Rounded> {
        let weight = weight.to_contiguous();
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|(held, _)| !std::ptr::eq(held.storage::<f32>(), weight.storage()));
        let round = || (weight.clone(), Arc::new(Rounded::new(config, weight.storage())));
        Arc::clone(&last.get_or_insert_with(round).1)
    }
}

#[cfg(test)]
mod tests {
    use super::super::flex_tensor;
    use super::*;

    #[test]
    fn weights_are_rounded_once_and_again_when_they_are_replaced() {
        let (prepared, config) = (Prepared::default(), ConvConfig::linear(1, 2, 16));
        let weight = flex_tensor(vec![1.0; 32], [2, 16]);
        let first = prepared.rounded(config, &weight);
        assert!(Arc::ptr_eq(&first, &prepared.rounded(config, &weight.clone())));
        drop(weight);
        assert!(!Arc::ptr_eq(&first, &prepared.rounded(config, &flex_tensor(vec![2.0; 32], [2, 16]))));
    }
}
