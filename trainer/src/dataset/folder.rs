//! Labels from the names of files, or of the folders that hold them.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Sorting;
use crate::files::{self, Listing};

/// An impression is counted in a digit or three. A longer ending is a date or a serial number.
const LONGEST_IMPRESSION: usize = 3;

/// Sorts the prints under `root`, and says how.
pub fn sort(root: &Path, with_templates: bool, sorting: &mut Sorting) -> Result<&'static str> {
    let Listing { prints: paths, unread } = files::prints_under(root, with_templates)?;
    unread.iter().for_each(|path| sorting.skip(path, files::UNREAD));
    let mostly =
        |test: fn(&str) -> bool| 2 * paths.iter().filter(|path| test(&stem(path))).count() > paths.len();
    let nested = 2 * paths.iter().filter(|path| path.parent() != Some(root)).count() > paths.len();
    let counted = |stem: &str| stem.rsplit_once('_').is_some_and(|(_, end)| end.len() <= LONGEST_IMPRESSION);
    type Label = fn(&Path, &Path) -> Option<[String; 2]>;
    let (layout, label, advice): (_, Label, _) = if mostly(|stem| sd4_card(stem).is_some()) {
        ("named as in NIST SD4", by_card, "name it as the others, such as f0001_01.png")
    } else if nested && !mostly(counted) {
        ("one folder to a finger", by_folder, "put it in its finger's folder")
    } else {
        ("named [person_]finger_impression", by_name, "name it [person_]finger_impression, as in 101_3.png")
    };
    for path in paths {
        match label(root, &path) {
            Some([person, finger]) => sorting.add(person, finger, path),
            None => sorting.skip(&path, format_args!("cannot tell which finger this is; {advice}")),
        }
    }
    for finger in sorting.fingers.values_mut() {
        finger.prints.sort_by_cached_key(|path| stem(path));
        if let Some([a, b]) = finger.prints.array_windows().find(|[a, b]| stem(a) == stem(b)) {
            bail!("{} and {} name the same impression; keep one of them", a.display(), b.display());
        }
    }
    Ok(layout)
}

fn stem(path: &Path) -> String {
    files::stem(path).to_lowercase()
}

fn text(path: PathBuf) -> String {
    path.display().to_string()
}

/// Labels mean nothing from one subfolder to another.
fn by_name(_: &Path, path: &Path) -> Option<[String; 2]> {
    let stem = stem(path);
    let (finger, _) = stem.rsplit_once('_')?;
    let person = finger.rsplit_once('_').map_or(finger, |(person, _)| person);
    Some([person, finger].map(|label| text(path.with_file_name(label))))
}

/// A finger's folder that lies in another is that person's.
fn by_folder(root: &Path, path: &Path) -> Option<[String; 2]> {
    let finger = path.parent().filter(|&folder| folder != root)?;
    let person = finger.parent().filter(|&folder| folder != root).unwrap_or(finger);
    Some([person, finger].map(|folder| text(folder.to_owned())))
}

/// `f0001_01` and `s0001_01` are the first and second impressions of card 1, in whichever folders.
fn by_card(root: &Path, path: &Path) -> Option<[String; 2]> {
    let stem = stem(path);
    Some([sd4_card(&stem)?, &stem[1..]].map(|label| text(root.join(label))))
}

fn sd4_card(stem: &str) -> Option<&str> {
    let (card, position) = stem.strip_prefix(['f', 's'])?.split_once('_')?;
    let digits = |text: &str, count| text.len() == count && text.bytes().all(|byte| byte.is_ascii_digit());
    (digits(card, 4) && digits(position, 2)).then_some(card)
}
