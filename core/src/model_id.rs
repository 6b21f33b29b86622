//! What ties a template to the model that made it.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A hash of everything that decides a template's content. Calibration is not part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ModelId(#[doc(hidden)] pub [u8; 16]);

impl ModelId {
    /// That of the first release's model.
    #[doc(hidden)]
    pub const FIRST: Self = Self(0x1b16ad7362e27fd51398b2c8cd9fb9b3_u128.to_be_bytes());
}

impl fmt::Display for ModelId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:032x}", u128::from_be_bytes(self.0))
    }
}
