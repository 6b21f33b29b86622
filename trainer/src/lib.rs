//! Datasets, synthesis, training, distillation and evaluation for Ridgeprint's models.

#![allow(missing_docs, reason = "the command is this crate's only user")]

pub mod dataset;
pub mod evaluation;
pub mod files;
pub mod progress;
pub mod random;
pub mod synthesis;
pub mod table;
pub mod training;
