//! Everything that Ridgeprint does with a template once it has one: comparing, enrolling, storing
//! and searching. It holds no neural network and no image codec.
//!
//! The names at the top level are the stable interface.

#[doc(hidden)]
pub mod fields;
#[doc(hidden)]
pub mod geometry;
#[doc(hidden)]
pub mod matching;
#[doc(hidden)]
pub mod minutiae;
#[doc(hidden)]
pub mod renewal;
#[doc(hidden)]
pub mod rows;
#[doc(hidden)]
pub mod template;
pub mod throttle;
#[doc(hidden)]
pub mod vault;

mod damage;
mod dpi;
mod duplicates;
mod enrolment;
mod error;
mod finger;
mod finger_position;
mod fusion;
mod gallery;
mod index;
mod model_id;
mod people;
mod photo_advice;
mod search;
mod store;

pub use damage::Damage;
pub use dpi::Dpi;
pub use duplicates::{Duplicate, Duplicates, duplicates, refuse_duplicate};
pub use enrolment::Enrolment;
pub use error::{Error, Result};
pub use finger::{Finger, check_finger_name};
pub use finger_position::FingerPosition;
#[cfg(not(target_arch = "wasm32"))]
pub use gallery::Disk;
pub use gallery::{GalleryFile, Storage};
#[doc(hidden)]
pub use index::PeopleIndex;
pub use matching::{Comparer, Comparison, Threshold};
pub use minutiae::{Minutia, MinutiaKind, Standard};
pub use model_id::ModelId;
pub use people::{EnrolOptions, FingerSummary, Summary, enrol, for_each_page, person, remove_finger, renew};
pub use photo_advice::PhotoAdvice;
pub use search::{Found, Hit, search};
pub use store::{Claim, Edit, People, Shortlist, Store, WritableStore, check_id};
pub use template::Template;
