//! A template of several fingers, from a photo of a hand or a slap.

use super::Template;

/// The fingers of a hand, less its thumb.
pub const HAND_FINGERS: usize = 4;

/// Where a finger lay among the others. A lone finger has the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// The fingers that the picture showed, whether or not each was clear enough to keep.
    pub(crate) shown: u8,
    /// Those of them that lay to its left, as on a reader.
    pub(crate) rank: u8,
}

impl Position {
    pub(super) fn is_valid(self) -> bool {
        self == Self::default() || (2..=HAND_FINGERS as u8).contains(&self.shown) && self.rank < self.shown
    }
}

impl Template {
    /// The template of the fingers that a picture shows, from left to right as on a reader, each with
    /// its own template if it gave one. `None` if none did, or if there are more than four.
    #[doc(hidden)]
    pub fn of_hand(fingers: Vec<Option<Self>>) -> Option<Self> {
        let shown = Some(fingers.len()).filter(|&count| count <= HAND_FINGERS)? as u8;
        if fingers.iter().flatten().count() == 1 {
            return fingers.into_iter().flatten().next();
        }
        let placed =
            |(finger, rank): (Option<Self>, u8)| Some(Self { position: Position { shown, rank }, ..finger? });
        Self::joined(fingers.into_iter().zip(0..).filter_map(placed).collect())
    }

    /// The template of some of one hand's [`fingers`](Self::fingers). `None` if they cannot be that.
    pub(crate) fn joined(mut fingers: Vec<Self>) -> Option<Self> {
        // The clearest finger stands for the hand, where only one can.
        fingers.sort_by_key(|finger| (std::cmp::Reverse(finger.quality), finger.position.rank));
        let mut hand = (!fingers.is_empty()).then(|| fingers.remove(0))?;
        for finger in fingers {
            let belongs = |other: &Self| {
                (other.model, other.position.shown) == (finger.model, finger.position.shown)
                    && other.position.rank != finger.position.rank
            };
            if !hand.each_finger().all(belongs) {
                return None;
            }
            hand.others.push(finger);
        }
        Some(hand)
    }

    /// How many fingers it holds: one, or up to four of a hand or a slap.
    pub fn finger_count(&self) -> usize {
        1 + self.others.len()
    }

    /// Each of its fingers as a template of its own, the clearest first.
    pub fn fingers(&self) -> Vec<Self> {
        self.each_finger().map(|finger| Self { others: Vec::new(), ..finger.clone() }).collect()
    }

    /// Each of its fingers as if it had been captured alone, from left to right.
    #[doc(hidden)]
    pub fn lone_fingers(&self) -> Vec<Self> {
        let mut fingers = self.fingers();
        fingers.sort_by_key(|finger| finger.position.rank);
        fingers.into_iter().map(|finger| Self { position: Position::default(), ..finger }).collect()
    }

    /// The same as [`fingers`](Self::fingers) without copies, for what reads only a template's clearest finger.
    pub(crate) fn each_finger(&self) -> impl Iterator<Item = &Self> + Clone {
        std::iter::once(self).chain(&self.others)
    }

    pub(crate) fn position(&self) -> Position {
        self.position
    }
}
