//! Enrolling and looking up people, the same in every store.

use serde::Serialize;

use crate::{
    Claim, Comparer, Damage, Enrolment, Error, Finger, ModelId, Result, Template, Threshold, WritableStore,
    check_id, refuse_duplicate, renewal,
};

/// People read at a time by a pass over a whole store.
const PAGE: usize = 512;

/// How [`enrol`] treats what is there already. By default it refuses both kinds of conflict.
#[derive(Clone, Copy, Debug, Default)]
pub struct EnrolOptions {
    /// Take the place of this person's fingers of the same names.
    pub replace: bool,
    /// Enrol a finger that another person has.
    pub allow_duplicate: bool,
    /// At which a search would find the finger to be another person's.
    pub threshold: Threshold,
}

/// Gives `fingers` to the person under `id`, who is new or keeps their others, and returns that person.
pub fn enrol(
    store: &(impl WritableStore + ?Sized),
    comparer: &Comparer,
    id: &str,
    fingers: &Enrolment,
    EnrolOptions { replace, allow_duplicate, threshold }: EnrolOptions,
) -> Result<Enrolment> {
    check_id(id)?;
    let mut enrolled = fingers.clone();
    store.update(id, Some(&Claim { fingers, comparer, threshold }), &mut |stored| {
        if let Some(person) = stored {
            enrolled = fingers.fingers().iter().try_fold(person, |person, finger| {
                match person.finger(finger.name()) {
                    Some(own) if !replace && own != finger => Err(Error::FingerTaken(finger.name().into())),
                    _ => person.with(finger.clone()),
                }
            })?;
        }
        for touch in fingers.impressions().filter(|_| !allow_duplicate) {
            refuse_duplicate(store, comparer, id, touch, threshold)?;
        }
        Ok(Some(enrolled.clone()))
    })?;
    Ok(enrolled)
}

/// Erases one finger of a person, and returns what is left. The person goes with their last finger.
pub fn remove_finger(
    store: &(impl WritableStore + ?Sized),
    id: &str,
    name: &str,
) -> Result<Option<Enrolment>> {
    let mut left = None;
    store.update(id, None, &mut |stored| {
        left = stored.ok_or_else(|| Error::UnknownId(id.into()))?.without(name)?;
        Ok(left.clone())
    })?;
    Ok(left)
}

/// Lets a `touch` that has matched `person` [confidently](renewal::is_confident) renew the finger that it
/// is most like, if that was enrolled from a minutiae record.
pub fn renew(
    store: &(impl WritableStore + ?Sized),
    comparer: &Comparer,
    (id, person): (&str, &Enrolment),
    touch: &Template,
) -> Result<()> {
    if !person.is_renewable(comparer.model()) {
        return Ok(());
    }
    let (finger, _) = person.best_finger(comparer, touch, Threshold::default())?;
    let Some(impressions) = renewal::renewed(comparer, finger.impressions(), touch) else { return Ok(()) };
    let renewed = Finger::stored(impressions)?.named(finger.name())?;
    store.update(id, None, &mut |stored| match stored {
        // The finger may have been removed or replaced since it was compared.
        Some(stored) if stored.finger(finger.name()) == Some(finger) => {
            stored.with(renewed.clone()).map(Some)
        }
        changed => Ok(changed),
    })
}

/// A person as a listing shows them, with no template.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// What they are enrolled under.
    pub id: String,
    /// In the order of their enrolment.
    pub fingers: Vec<FingerSummary>,
    /// Whether any of those is due.
    pub due: bool,
}

/// One finger in a [`Summary`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FingerSummary {
    /// What tells it from the others.
    pub name: String,
    /// How many impressions it has.
    pub touches: usize,
    /// That of the best of them.
    pub quality: u8,
    /// Whether it is known only from minutiae records so far.
    pub due: bool,
}

impl Summary {
    /// That of `person`, in a store of `model`.
    pub fn of(id: String, person: &Enrolment, model: ModelId) -> Self {
        let summary = |finger: &Finger| FingerSummary {
            name: finger.name().into(),
            touches: finger.impressions().len(),
            quality: finger.impressions().iter().map(Template::quality).max().unwrap_or(0),
            due: renewal::is_due(finger.impressions(), model),
        };
        let fingers: Vec<_> = person.fingers().iter().map(summary).collect();
        Self { id, due: fingers.iter().any(|finger| finger.due), fingers }
    }
}

/// The person under `id`, who must be there and whole.
pub fn person(store: &(impl WritableStore + ?Sized), id: &str) -> Result<Enrolment> {
    let stored = store.get(&[id])?.remove(id).ok_or_else(|| Error::UnknownId(id.into()))?;
    stored.map_err(|damage| Error::InvalidGallery(format!("{damage}; enrol it again, or repair the gallery")))
}

/// Shows `visit` everybody, a few hundred at a time, and returns the damage that was passed over.
pub fn for_each_page(
    store: &(impl WritableStore + ?Sized),
    mut visit: impl FnMut(Vec<(String, Enrolment)>) -> Result<()>,
) -> Result<Vec<Damage>> {
    let (mut after, mut damage) = (String::new(), Vec::new());
    loop {
        let ids = store.ids(&after, PAGE)?;
        let Some(last) = ids.last() else { return Ok(damage) };
        after.clone_from(last);
        let mut people = store.get(&ids.iter().map(String::as_str).collect::<Vec<_>>())?;
        let whole = |id| people.remove(&id)?.map(|person| (id, person)).map_err(|met| damage.push(met)).ok();
        visit(ids.into_iter().filter_map(whole).collect())?;
    }
}
