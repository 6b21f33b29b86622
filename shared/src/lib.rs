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
//! A [`Gallery`] searches one print against many. What is documented here is the stable interface.

// The stages are public for the trainer and the bindings, and change freely.
#[doc(hidden)]
pub mod extraction;
#[doc(hidden)]
pub mod image;
#[doc(hidden)]
pub mod minutiae;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod network;
#[doc(hidden)]
pub mod photo;
#[doc(hidden)]
pub use ridgeprint_core::{geometry, matching, template};

mod engine;
mod gallery;
mod reading;

pub use engine::Engine;
pub use extraction::{Advice, Analysis};
pub use gallery::Gallery;
pub use image::{Image, ImageSource};
pub use model::Model;
pub use photo::{Assessment, Fingertip};
#[doc(hidden)]
pub use reading::Examined;
pub use reading::{FingerPrints, Fingers, ReadOptions};
#[cfg(not(target_arch = "wasm32"))]
pub use ridgeprint_core::Disk;
pub use ridgeprint_core::{
    Comparer, Comparison, Damage, Dpi, Duplicate, EnrolOptions, Enrolment, Error, Finger, FingerPosition,
    Hit, Minutia, MinutiaKind, ModelId, PhotoAdvice, Result, Standard, Storage, Template, Threshold,
};
