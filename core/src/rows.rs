//! A person as a gallery holds them: a row for each finger of each impression, so that any row can
//! bring the person into a shortlist.

use crate::enrolment::MAX_FINGERS;
use crate::finger::MAX_TOUCHES;
use crate::template::HAND_FINGERS;
use crate::{Damage, Enrolment, Finger, ModelId, Result, Shortlist, Template, check_id};

/// The most rows of one person.
pub(crate) const MAX_ROWS: usize = MAX_FINGERS * MAX_TOUCHES * HAND_FINGERS;

/// One finger of one impression.
pub struct Row {
    /// The name of the finger or hand.
    pub finger: String,
    /// Which of its impressions this is part of.
    pub impression: u8,
    /// Of one finger.
    pub template: Template,
}

/// The rows of `person`, if a store of `model` can hold them under `id`.
pub fn of(id: &str, person: &Enrolment, model: ModelId) -> Result<Vec<Row>> {
    check_id(id)?;
    let mut rows = Vec::new();
    for finger in person.fingers() {
        for (whole, impression) in finger.impressions().iter().zip(0..) {
            whole.check_model(model)?;
            let row = |template| Row { finger: finger.name().into(), impression, template };
            rows.extend(whole.fingers().into_iter().map(row));
        }
    }
    Ok(rows)
}

/// How many of a store's `rows` to fetch for `count` of its `people`. A person's rows tend to come
/// together, and must not crowd other people out.
pub fn to_fetch(count: usize, rows: usize, people: usize) -> usize {
    count.saturating_mul(rows.div_ceil(people.max(1)).max(1))
}

/// What could be read of a person.
pub struct Read {
    /// The impressions that are left.
    pub readable: Option<Enrolment>,
    is_whole: bool,
}

impl Read {
    /// From a person's rows in their order, with `None` for each that is damaged.
    pub fn of(rows: impl IntoIterator<Item = Option<Row>>) -> Self {
        let (mut is_whole, mut fingers) = (true, Vec::<(String, Vec<Vec<Template>>)>::new());
        let mut last_impression = None;
        for row in rows {
            let Some(Row { finger, impression, template }) = row else {
                is_whole = false;
                continue;
            };
            match fingers.last_mut().filter(|(name, _)| *name == finger) {
                Some((_, impressions)) => match impressions.last_mut() {
                    Some(hand) if last_impression == Some(impression) => hand.push(template),
                    _ => impressions.push(vec![template]),
                },
                None => fingers.push((finger, vec![vec![template]])),
            }
            last_impression = Some(impression);
        }
        let finger = |(name, impressions): (String, Vec<_>)| {
            let impressions = impressions.into_iter().map(Template::joined).collect::<Option<_>>()?;
            Finger::stored(impressions).and_then(|finger| finger.named(&name)).ok()
        };
        let valid = fingers.into_iter().map(finger).inspect(|finger| is_whole &= finger.is_some());
        let readable = Enrolment::of(valid.flatten().collect()).ok();
        Self { is_whole: is_whole && readable.is_some(), readable }
    }

    /// The person under `id`, unless any of their rows is damaged.
    pub fn whole(self, id: &str) -> std::result::Result<Enrolment, Damage> {
        self.readable.filter(|_| self.is_whole).ok_or_else(|| Damage::Entry(Some(id.into())))
    }
}

impl Shortlist {
    /// Puts in what could be `read` of a person, and notes what could not.
    #[doc(hidden)]
    pub fn push(&mut self, id: String, read: Read) {
        if !read.is_whole {
            self.note(Damage::Entry(Some(id.clone())));
        }
        self.entries.extend(read.readable.map(|person| (id, person)));
    }

    pub(crate) fn note(&mut self, damage: Damage) {
        if !self.damage.contains(&damage) {
            self.damage.push(damage);
        }
    }
}
