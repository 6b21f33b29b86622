//! Datasets, synthesis, training, distillation and evaluation for Ridgeprint's models.

#![allow(missing_docs, reason = "the command is this crate's only user")]

#[macro_use(eprintln)]
pub extern crate ridgeprint_files as files;

pub use files::{progress, table};

pub mod calibration;
pub mod dataset;
pub mod evaluation;
pub mod random;
pub mod records;
pub mod synthesis;
pub mod training;
