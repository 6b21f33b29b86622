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

/// A labelled print, in each form that it is counted in. Those that were refused are `None`.
#[derive(Clone, Default)]
pub struct Print {
    pub finger: usize,
    pub whole: Option<Template>,
    crops: [Option<Template>; SMALL_SENSORS.len()],
    mirrored: Option<Template>,
}

impl Print {
    /// One that is counted only as it is.
    pub fn of_template(finger: usize, whole: Option<Template>) -> Self {
        Self { finger, whole, ..Self::default() }
    }

    /// This print in its other forms too, made from its `image`.
    pub fn with_forms(self, image: &Image, engine: &Engine, random: &mut Random) -> Self {
        let mut altered =
            |alteration: Alteration| engine.extract(&alteration.apply(image, random).ok()?).ok();
        let crops = SMALL_SENSORS.map(|side| altered(Alteration::Cropped(side)));
        Self { crops, mirrored: altered(Alteration::Mirrored), ..self }
    }

    fn sizes(&self) -> impl Iterator<Item = &Option<Template>> {
        [&self.whole].into_iter().chain(&self.crops)
    }
}

/// Two templates, registered.
pub struct Pair {
    /// The set of the first.
    pub set: usize,
    pub classes: [Class; 2],
    pub is_genuine: bool,
    /// Whether neither is cut to a small sensor.
    pub is_whole: bool,
    pub traces: Box<[Trace]>,
}

impl Pair {
    fn new(set: usize, [a, b]: [&Template; 2], is_genuine: bool, is_whole: bool) -> Self {
        Self { set, classes: Class::of_pair(a, b), is_genuine, is_whole, traces: Trace::all(a, b).collect() }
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
            if !is_genuine && !random.chance(share.min(1.0)) {
                continue;
            }
            // Each print is the smaller of its pair about half the time.
            let [a, b] = if (row + column) % 2 == 0 { [&prints[row], other] } else { [other, &prints[row]] };
            for (size, a) in a.sizes().enumerate() {
                let both = b.sizes().take(size + 1).filter_map(|b| Some([a.as_ref()?, b.as_ref()?]));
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
        let is_photo = print.whole.as_ref().is_some_and(|whole| whole.source() == Source::Photo);
        let others = others.filter(move |_| is_photo || random.chance(share));
        let forms = others.flat_map(move |(_, other)| {
            [&other.mirrored].into_iter().chain(other.crops.iter().filter(move |_| is_photo))
        });
        let both = forms.filter_map(|other| Some([print.whole.as_ref()?, other.as_ref()?]));
        both.map(|both| Pair::new(set, both, false, true)).collect::<Vec<_>>()
    };
    all.par_iter().enumerate().flat_map_iter(row).collect()
}
