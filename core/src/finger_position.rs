//! Which of a person's ten fingers a print is of.

/// A finger as the ISO and ANSI standards number them, from the right thumb to the left little finger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FingerPosition(u8);

const NAMES: [&str; 10] = [
    "right-thumb",
    "right-index",
    "right-middle",
    "right-ring",
    "right-little",
    "left-thumb",
    "left-index",
    "left-middle",
    "left-ring",
    "left-little",
];

impl FingerPosition {
    /// The finger of a standard's position code: 1 to 10, or 11 and 12 for the plain thumbs.
    pub fn of_code(code: u8) -> Option<Self> {
        match code {
            1..=10 => Some(Self(code)),
            11 => Some(Self(1)),
            12 => Some(Self(6)),
            _ => None,
        }
    }

    /// From 1 to 10.
    pub fn code(self) -> u8 {
        self.0
    }

    /// Such as `right-index`.
    pub fn name(self) -> &'static str {
        NAMES[usize::from(self.0) - 1]
    }
}
