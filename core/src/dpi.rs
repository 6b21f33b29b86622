//! An image's resolution.

use crate::{Error, Result};

/// Dots per inch, across and down: whole numbers from 250 to 2400.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dpi {
    across: u16,
    down: u16,
}

/// Most readers scan at 500 dpi, so that is assumed when a file does not say.
impl Default for Dpi {
    fn default() -> Self {
        Self { across: 500, down: 500 }
    }
}

impl Dpi {
    /// The same resolution on both axes.
    pub fn new(dpi: f32) -> Result<Self> {
        Self::unequal(dpi, dpi)
    }

    /// A resolution whose axes may differ.
    pub fn unequal(across: f32, down: f32) -> Result<Self> {
        let axis = |dpi: f32| match dpi.round() {
            whole @ 250.0..=2400.0 => Ok(whole as u16),
            _ => Err(Error::InvalidDpi(dpi)),
        };
        Ok(Self { across: axis(across)?, down: axis(down)? })
    }

    /// A whole number of dots per centimetre in dots per inch. The 197 and 394 of the standards mean 500 and 1000.
    #[doc(hidden)]
    pub fn per_inch(per_centimetre: u16) -> f32 {
        if per_centimetre == 394 { 1000.0 } else { f32::from(per_centimetre) * 2.54 }
    }

    /// Dots per inch along a row.
    pub fn across(self) -> u16 {
        self.across
    }

    /// Dots per inch down a column.
    pub fn down(self) -> u16 {
        self.down
    }

    /// The nearest resolution that is `factor` times this one, in steps of ten.
    #[doc(hidden)]
    pub fn scaled(self, factor: f32) -> Self {
        let axis = |dpi: u16| ((f32::from(dpi) * factor / 10.0).round() as u16).clamp(25, 240) * 10;
        Self { across: axis(self.across), down: axis(self.down) }
    }

    /// The resolution of the image after a quarter turn.
    pub fn transposed(self) -> Self {
        Self { across: self.down, down: self.across }
    }
}
