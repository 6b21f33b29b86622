//! The first release's model. Its templates stay of use, and vaults and galleries hold copies of it,
//! with the scale that it had then.

use super::Model;
use crate::ModelId;
use crate::matching::Calibration;

/// The last knot of that scale. A copy that has another was calibrated by its owner.
const RELEASED_KNOT: [f32; 2] = [0.6829689, 51.0];

impl Model {
    /// The model of this release or of an earlier one that has this identity, as it is printed.
    #[cfg(feature = "shipped-model")]
    pub fn released(id: &str) -> Option<Self> {
        let first = || Self::from_bytes(include_bytes!("../../models/first.safetensors"));
        let model = if id == ModelId::FIRST.to_string() {
            first().expect("the first model is valid")
        } else {
            Self::shipped()
        };
        (model.id.to_string() == id).then_some(model)
    }

    /// The score scale in use: the file's own, or today's for the first release's model.
    #[doc(hidden)]
    pub fn calibration(&self) -> Calibration {
        let stored = &self.description.calibration;
        if self.id != ModelId::FIRST || stored.curve().knots().last() != Some(&RELEASED_KNOT) {
            return stored.clone();
        }
        serde_json::from_str(include_str!("../../models/first-scales.json"))
            .expect("the shipped scales are valid")
    }
}
