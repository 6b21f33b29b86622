//! Fingerprint recognition with a small neural network, natively and in WebAssembly.
//!
//! An [`Image`] becomes a [`Template`], and two templates a [`Comparison`]:
//!
//! ```no_run
//! use ridgeprint::{Engine, Image, Model, Threshold};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let engine = Engine::new(&Model::shipped())?;
//! let a = engine.extract(&Image::decode(&std::fs::read("a.png")?)?)?;
//! let b = engine.extract(&Image::decode(&std::fs::read("b.png")?)?)?;
//! println!("{}", engine.compare(&a, &b, Threshold::default())?.is_match);
//! # Ok(())
//! # }
//! ```
//!
//! The names at the top level are the stable interface. The modules expose each stage for the
//! trainer and for inspection, and may change.

mod engine;
mod error;
pub mod extraction;
pub mod gallery;
pub mod geometry;
pub mod image;
pub mod matching;
pub mod minutiae;
pub mod model;
pub mod network;
pub mod template;

pub use engine::Engine;
pub use error::{Error, Result};
pub use extraction::{Advice, Analysis};
#[cfg(not(target_arch = "wasm32"))]
pub use gallery::Disk;
pub use gallery::{Gallery, Hit};
pub use image::{Dpi, Image};
pub use matching::{Comparison, Threshold};
pub use minutiae::Minutia;
pub use model::{Model, ModelId};
pub use template::Template;
