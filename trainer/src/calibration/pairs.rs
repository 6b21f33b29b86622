//! The pairs that a calibration counts: each print whole and as small sensors would see it, against
//! the rest of its set; and against the mirror images of every set, which are fingers that nobody has.

use rayon::prelude::*;
use ridgeprint::matching::{Class, ScoreModel, Trace};
use ridgeprint::template::Source;
use ridgeprint::{Engine, Image, Template};

use crate::evaluation::Alteration;
use crate::random::Random;

/// The sides of the small sensors, in pixels at 500 dpi.
const SMALL_SENSORS: [usize; 3] = [128, 160, 192];
/// The impostors of one set, in each pair of sizes, are sampled down to this many.
const MOST_IN_SET: usize = 150_000;
const MOST_MIRRORED: usize = 1_000_000;

/// A labelled print, in each form that it is counted in, and each form as its fingers: one, or several
/// of a hand, or none if it was refused.
#[derive(Clone, Default)]
pub struct Print {
    finger: usize,
    whole: Vec<Template>,
    crops: [Vec<Template>; SMALL_SENSORS.len()],
    mirrored: Vec<Template>,
}

impl Print {
    /// One that is counted only as it is.
    pub fn of_template(finger: usize, whole: Option<&Template>) -> Self {
        Self { finger, whole: whole.map(Template::fingers).unwrap_or_default(), ..Self::default() }
    }

    /// This print in its other forms too, made from its `image`.
    pub fn with_forms(self, image: &Image, engine: &Engine, random: &mut Random) -> Self {
        let mut altered = |alteration: Alteration| {
            let template = alteration.apply(image, random).and_then(|image| engine.extract(&image));
            template.map(|template| template.fingers()).unwrap_or_default()
        };
        let is_one_touch = self.whole.len() == 1 && !self.is_photo();
        let crops = SMALL_SENSORS
            .map(|side| if is_one_touch { altered(Alteration::Cropped(side)) } else { Vec::new() });
        Self { crops, mirrored: altered(Alteration::Mirrored), ..self }
    }

    fn is_photo(&self) -> bool {
        self.whole.iter().any(|finger| finger.source() == Source::Photo)
    }

    fn sizes(&self) -> impl Iterator<Item = &Vec<Template>> {
        [&self.whole].into_iter().chain(&self.crops)
    }
}

/// Each finger of one form with each of another.
fn crossed<'a>(a: &'a [Template], b: &'a [Template]) -> impl Iterator<Item = [&'a Template; 2]> {
    a.iter().flat_map(move |a| b.iter().map(move |b| [a, b]))
}

/// Two templates, registered.
pub struct Pair {
    /// The set of the first.
    pub set: usize,
    pub classes: [Class; 2],
    pub is_genuine: bool,
    /// Whether neither is cut to a small sensor.
    pub is_whole: bool,
    pub cosine: f32,
    pub traces: Box<[Trace]>,
}

impl Pair {
    fn new(set: usize, [a, b]: [&Template; 2], is_genuine: bool, is_whole: bool) -> Self {
        Self {
            set,
            classes: Class::of_pair(a, b),
            is_genuine,
            is_whole,
            cosine: a.cosine(b),
            traces: Trace::all(a, b).collect(),
        }
    }

    /// What the matcher gives with this `model`.
    pub fn similarity(&self, model: &ScoreModel) -> f32 {
        self.traces.iter().map(|trace| trace.evidence(model)).fold(f32::MIN, f32::max)
    }
}

/// Each pair of prints in a set, once in each pair of sizes.
pub fn within_sets(sets: &[Vec<Print>]) -> Vec<Pair> {
    let rows = sets.iter().enumerate().flat_map(|(set, prints)| (0..prints.len()).map(move |row| (set, row)));
    let row = |(set, row): (usize, usize)| {
        let (prints, mut pairs) = (&sets[set], Vec::new());
        let (share, mut random) =
            (2.0 * MOST_IN_SET as f32 / prints.len().pow(2) as f32, Random::keyed(&[row as u64]));
        for (column, other) in prints[..row].iter().enumerate() {
            let is_genuine = other.finger == prints[row].finger;
            // A label does not say which fingers of two pictures of a hand are the same.
            let is_known = prints[row].whole.len().max(other.whole.len()) == 1;
            if !if is_genuine { is_known } else { random.chance(share.min(1.0)) } {
                continue;
            }
            // Each print is the smaller of its pair about half the time.
            let [a, b] = if (row + column) % 2 == 0 { [&prints[row], other] } else { [other, &prints[row]] };
            for (size, a) in a.sizes().enumerate() {
                let both = b.sizes().take(size + 1).flat_map(|b| crossed(a, b));
                pairs.extend(both.map(|both| Pair::new(set, both, is_genuine, size == 0)));
            }
        }
        pairs
    };
    rows.collect::<Vec<_>>().into_par_iter().flat_map_iter(row).collect()
}

/// Each whole print against the mirror image of every other finger. Sets may share volunteers, so
/// their prints as they are would not all be impostors. Photos meet small sensors' prints here too.
pub fn against_mirrors(sets: &[Vec<Print>]) -> Vec<Pair> {
    let all: Vec<(usize, &Print)> = sets
        .iter()
        .enumerate()
        .flat_map(|(set, prints)| prints.iter().map(move |print| (set, print)))
        .collect();
    let share = (MOST_MIRRORED as f32 / all.len().pow(2) as f32).min(1.0);
    let row = |(row, &(set, print)): (usize, &(usize, &Print))| {
        let mut random = Random::keyed(&[row as u64]);
        let others =
            all.iter().filter(move |(other_set, other)| (*other_set, other.finger) != (set, print.finger));
        let is_photo = print.is_photo();
        let others = others.filter(move |_| is_photo || random.chance(share));
        let forms = others.flat_map(move |(_, other)| {
            [&other.mirrored]
                .into_iter()
                .chain(other.crops.iter().filter(move |_| is_photo))
                .map(move |form| (form, other))
        });
        let pairs = forms.flat_map(|(form, other)| {
            crossed(&print.whole, form)
                .map(move |both| Pair::new(set, both, false, !is_photo && !other.is_photo()))
        });
        pairs.collect::<Vec<_>>()
    };
    all.par_iter().enumerate().flat_map_iter(row).collect()
}
