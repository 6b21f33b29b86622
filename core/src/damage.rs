//! What can be wrong inside a store that still opens.

use std::fmt;

use serde::ser::{Serialize, SerializeStruct, Serializer};

/// A fault in a store. Calls pass over it, and report it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Damage {
    /// An entry cannot be read. It has no id here if that is what was damaged.
    Entry(Option<String>),
    /// An entry is whole, but what a search finds it by is not.
    Index(String),
    /// Part of a removed entry is still stored.
    Remnant(Option<String>),
    /// The store does not hold as many entries as it states.
    Count {
        /// What it states.
        stated: usize,
        /// What it holds.
        found: usize,
    },
    /// The file has lost its end, and the entries that were there.
    Truncated,
    /// The store's copy of its model, which includes the score scale, has changed.
    Model,
}

impl Damage {
    /// The entry that it concerns, if that is known.
    pub fn id(&self) -> Option<&str> {
        match self {
            Self::Entry(id) | Self::Remnant(id) => id.as_deref(),
            Self::Index(id) => Some(id),
            Self::Count { .. } | Self::Truncated | Self::Model => None,
        }
    }
}

/// As `{ id, problem }`.
impl Serialize for Damage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Damage", 2)?;
        fields.serialize_field("id", &self.id())?;
        fields.serialize_field("problem", &self.to_string())?;
        fields.end()
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let entry = self.id().map_or("an entry with no readable id".into(), |id| format!("the entry {id:?}"));
        match self {
            Self::Entry(_) => write!(formatter, "{entry} is damaged and cannot be read"),
            Self::Index(_) => {
                write!(formatter, "the index of {entry} is damaged, though its template is whole")
            }
            Self::Remnant(_) => write!(formatter, "{entry} was removed, but not fully erased"),
            Self::Count { stated, found } => {
                write!(formatter, "the gallery states {stated} entries, but holds {found}")
            }
            Self::Truncated => write!(formatter, "the gallery's file is cut short"),
            Self::Model => write!(formatter, "the gallery's copy of its model is damaged"),
        }
    }
}
