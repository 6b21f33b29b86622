//! Hands in a store whose every entry holds one finger.
//!
//! A hand's clearest finger is stored under its id, and each other one under that id with a suffix.
//! So any of them can bring the hand into a shortlist. These functions give such a store's methods
//! their meaning for whole templates; each takes the store's own, which knows only fingers.

use std::collections::{HashMap, HashSet};

use crate::store::MAX_ID_BYTES;
use crate::template::{HAND_FINGERS, Position};
use crate::{Damage, Error, Result, Shortlist, Template};

/// ASCII's unit separator, and the finger's number.
const SUFFIXES: [&str; HAND_FINGERS] = ["", "\u{1f}2", "\u{1f}3", "\u{1f}4"];

/// What [`get`](crate::WritableStore::get) returns.
pub type Stored = HashMap<String, std::result::Result<Template, Damage>>;

fn finger_ids(id: &str) -> impl Iterator<Item = String> {
    SUFFIXES.iter().map(move |suffix| format!("{id}{suffix}"))
}

/// The id of the template that the entry `finger_id` is part of.
fn owner(finger_id: &str) -> &str {
    SUFFIXES[1..].iter().find_map(|suffix| finger_id.strip_suffix(suffix)).unwrap_or(finger_id)
}

fn with_finger_ids<T>(ids: &[&str], work: impl FnOnce(&[&str]) -> T) -> T {
    let all: Vec<String> = ids.iter().flat_map(|id| finger_ids(id)).collect();
    work(&all.iter().map(String::as_str).collect::<Vec<_>>())
}

/// Adds each finger of `entries`.
pub fn add(
    entries: &[(String, Template)],
    add: impl FnOnce(&[(String, Template)]) -> Result<()>,
) -> Result<()> {
    let room = |template: &Template| MAX_ID_BYTES - SUFFIXES[template.finger_count() - 1].len();
    if let Some((id, _)) = entries
        .iter()
        .find(|(id, template)| owner(id) != id || template.finger_count() > 1 && id.len() > room(template))
    {
        return Err(Error::ReservedId(id.clone()));
    }
    if entries.iter().all(|(_, template)| template.finger_count() == 1) {
        return add(entries);
    }
    let fingers: Vec<_> =
        entries.iter().flat_map(|(id, template)| finger_ids(id).zip(template.fingers())).collect();
    add(&fingers).map_err(|error| match error {
        Error::DuplicateId(id) => Error::DuplicateId(owner(&id).to_owned()),
        other => other,
    })
}

/// The whole template under each of `ids`.
pub fn get(ids: &[&str], get: impl FnOnce(&[&str]) -> Result<Stored>) -> Result<Stored> {
    let stored = with_finger_ids(ids, get)?;
    let whole = |id: &str| {
        let fingers: Vec<_> =
            finger_ids(id).filter_map(|finger_id| stored.get(&finger_id).cloned()).collect();
        (!fingers.is_empty()).then(|| {
            let readable = fingers.into_iter().collect::<std::result::Result<_, _>>().ok();
            (
                id.to_owned(),
                readable.and_then(Template::joined).ok_or_else(|| Damage::Entry(Some(id.to_owned()))),
            )
        })
    };
    Ok(ids.iter().filter_map(|id| whole(id)).collect())
}

/// Erases every finger under `ids`, and returns the ids that were there.
pub fn remove(ids: &[&str], remove: impl FnOnce(&[&str]) -> Result<Vec<String>>) -> Result<Vec<String>> {
    let (asked, mut seen): (HashSet<_>, HashSet<_>) = (ids.iter().copied().collect(), HashSet::new());
    let removed = with_finger_ids(ids, remove)?.into_iter();
    let named = removed.map(|id| if asked.contains(id.as_str()) { id } else { owner(&id).to_owned() });
    Ok(named.filter(|id| seen.insert(id.clone())).collect())
}

/// The entries that are near any finger of `probe`, each with all of its own.
pub fn shortlist(
    probe: &Template,
    nearest: impl Fn(&Template) -> Result<Shortlist>,
    get_fingers: impl FnOnce(&[&str]) -> Result<Stored>,
) -> Result<Shortlist> {
    let (mut all, mut hands, mut seen) = (Shortlist::default(), Vec::new(), HashSet::new());
    for finger in probe.each_finger() {
        let Shortlist { entries, among, damage } = nearest(finger)?;
        for (id, entry) in entries {
            let is_of_hand = entry.impressions().any(|finger| finger.position() != Position::default());
            let id = if is_of_hand { owner(&id).to_owned() } else { id };
            if seen.insert(id.clone()) {
                hands.extend(is_of_hand.then_some(all.entries.len()));
                all.entries.push((id, entry));
            }
        }
        all.among = among;
        note(&mut all.damage, damage);
    }
    if !hands.is_empty() {
        let mut whole =
            get(&hands.iter().map(|&at| all.entries[at].0.as_str()).collect::<Vec<_>>(), get_fingers)?;
        for at in hands {
            match whole.remove(&all.entries[at].0) {
                Some(Ok(hand)) => all.entries[at].1 = hand.into(),
                Some(Err(damage)) => note(&mut all.damage, [damage]),
                None => {}
            }
        }
    }
    Ok(all)
}

fn note(known: &mut Vec<Damage>, more: impl IntoIterator<Item = Damage>) {
    let new: Vec<_> = more.into_iter().filter(|damage| !known.contains(damage)).collect();
    known.extend(new);
}
