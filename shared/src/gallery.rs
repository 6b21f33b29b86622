//! One print against many.

use std::io::Write;

use ridgeprint_core::{GalleryFile, Store, WritableStore, duplicates, enrol, person, remove_finger, search};

use crate::{
    Comparison, Damage, Duplicate, Engine, EnrolOptions, Enrolment, Error, Hit, Model, ModelId, Result,
    Storage, Template, Threshold,
};

/// People under ids, with the model that made them. Nothing in it is encrypted.
///
/// Any number of threads may use it at once. Each call sees what any process committed before it.
pub struct Gallery<S> {
    file: GalleryFile<S>,
    on_damage: Box<dyn Fn(&Damage) + Send + Sync>,
}

impl<S: Storage> Gallery<S> {
    /// Opens the gallery in `storage`. If nothing was ever stored there, starts one for `model`.
    pub fn open_or_create(storage: S, model: &Model) -> Result<Self> {
        GalleryFile::open_or_create(storage, model.id(), &model.to_bytes()).map(Self::of)
    }

    /// Opens the gallery in `storage`. Of a file on a disk, this reads only the header.
    pub fn open(storage: S) -> Result<Self> {
        GalleryFile::open(storage).map(Self::of)
    }

    fn of(file: GalleryFile<S>) -> Self {
        Self { file, on_damage: Box::new(|damage| _ = writeln!(std::io::stderr(), "ridgeprint: {damage}")) }
    }

    /// Tells `report` of the damage that a search passes over, in place of standard error.
    pub fn on_damage(self, report: impl Fn(&Damage) + Send + Sync + 'static) -> Self {
        Self { on_damage: Box::new(report), ..self }
    }

    /// The number of people; the last that was seen, if the storage fails.
    pub fn len(&self) -> usize {
        self.file.count().unwrap_or_else(|_| self.file.last_count())
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The identity of the model that made the entries.
    pub fn model_id(&self) -> ModelId {
        self.file.model_id()
    }

    /// That model, which the gallery keeps so that it can be searched after the model is replaced.
    pub fn model(&self) -> Result<Model> {
        Model::of_store(&self.file)
    }

    /// The storage, which holds every change so far.
    pub fn into_storage(self) -> S {
        self.file.into_storage()
    }

    /// The first template of the person under `id`.
    pub fn get(&self, id: &str) -> Result<Option<Template>> {
        Ok(self.person(id)?.and_then(|person| person.impressions().next().cloned()))
    }

    /// The fingers of the person under `id`.
    pub fn person(&self, id: &str) -> Result<Option<Enrolment>> {
        match person(&self.file, id) {
            Err(Error::UnknownId(_)) => Ok(None),
            found => found.map(Some),
        }
    }

    /// Everybody's id, in order.
    pub fn ids(&self) -> Result<Vec<String>> {
        self.file.ids("", usize::MAX)
    }

    /// Adds a person of one print for each of `entries` or, on any failure, none. They are durable when
    /// this returns. It does not look for duplicates.
    pub fn add(&self, entries: &[(String, Template)]) -> Result<()> {
        self.add_people(
            &entries.iter().map(|(id, print)| (id.clone(), print.clone().into())).collect::<Vec<_>>(),
        )
    }

    /// The same for people of any number of fingers.
    pub fn add_people(&self, people: &[(String, Enrolment)]) -> Result<()> {
        self.file.add(people)
    }

    /// Gives a [`Finger`](crate::Finger), or several, to the person under `id`, who is new or keeps their
    /// others. By default, it refuses a finger that another person has.
    pub fn enrol(
        &self,
        engine: &Engine,
        id: &str,
        fingers: impl Into<Enrolment>,
        options: EnrolOptions,
    ) -> Result<Enrolment> {
        enrol(&self.file, engine.comparer(), id, &fingers.into(), options)
    }

    /// Erases the person under `id`, and says whether there was one.
    pub fn remove(&self, id: &str) -> Result<bool> {
        Ok(!self.file.remove(&[id])?.is_empty())
    }

    /// Erases one finger, and returns what is left. A person goes with their last finger.
    pub fn remove_finger(&self, id: &str, name: &str) -> Result<Option<Enrolment>> {
        remove_finger(&self.file, id, name)
    }

    /// Decides whether `probe` is any finger of the person under `id`.
    pub fn verify(
        &self,
        engine: &Engine,
        id: &str,
        probe: &Template,
        threshold: Threshold,
    ) -> Result<Comparison> {
        person(&self.file, id)?.verify(engine.comparer(), probe, threshold)
    }

    /// The pairs of people who share a finger, the surest first.
    pub fn duplicates(&self, engine: &Engine, threshold: Threshold) -> Result<Vec<Duplicate>>
    where
        S: Send + Sync,
    {
        let found = duplicates(&self.file, engine.comparer(), threshold)?;
        found.damage.iter().for_each(&self.on_damage);
        Ok(found.pairs)
    }

    /// The `top` entries most like `probe`, the best first. `engine` must run the gallery's model.
    pub fn search(
        &self,
        engine: &Engine,
        probe: &Template,
        top: usize,
        threshold: Threshold,
    ) -> Result<Vec<Hit>> {
        let found = search(&self.file, engine.comparer(), probe, top, threshold)?;
        found.damage.iter().for_each(&self.on_damage);
        Ok(found.hits)
    }

    /// The `count` entries whose embeddings are nearest to the probe's, the nearest first.
    pub fn shortlist(&self, probe: &Template, count: usize) -> Result<Vec<(String, Template)>> {
        let shortlist = self.file.shortlist(probe, count)?;
        shortlist.damage.iter().for_each(&self.on_damage);
        let entries = shortlist.entries.into_iter();
        Ok(entries
            .filter_map(|(id, enrolment)| Some((id, enrolment.impressions().next()?.clone())))
            .collect())
    }
}
