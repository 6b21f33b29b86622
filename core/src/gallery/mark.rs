//! What stands in place of a slot's key while that slot changes.
//!
//! A mark names the commit that will change the slot. One write of the header then decides for any
//! number of slots at once, and whoever finds a mark after a crash knows which way it went.

/// A change to one slot.
#[derive(Clone, Copy)]
pub struct Mark {
    /// Whether the slot gains an entry, as opposed to losing one.
    pub adding: bool,
    /// The header's generation once the change is committed.
    pub generation: u32,
}

/// The upper half of a mark. No key is taken for one, since keys are odd, and damage hardly can be.
const TAG: u64 = u32::from_le_bytes(*b"MARK") as u64;
/// A generation has 30 bits, beside the two below it.
pub const MAX_GENERATION: u32 = u32::MAX >> 2;

impl Mark {
    pub fn parse(key: u64) -> Option<Self> {
        (key >> 32 == TAG && key & 1 == 0)
            .then_some(Self { adding: key & 2 != 0, generation: key as u32 >> 2 })
    }

    pub fn to_key(self) -> u64 {
        TAG << 32 | u64::from(self.generation) << 2 | u64::from(self.adding) << 1
    }

    /// Whether the slot holds an entry under a header of this `generation`.
    pub fn is_live(self, generation: u32) -> bool {
        self.adding == (self.generation <= generation)
    }
}
