//! One set of prints, compared under each of the conditions that the model card reports.

use rayon::iter::Either;
use rayon::prelude::*;
use ridgeprint::{Analysis, Engine, Image, Template, Threshold};

use super::alteration::Alteration;
use super::{Labelled, PairScores, Protocol, REFUSED, Tradeoff};
use crate::random::Random;
use ridgeprint_baseline::Minutiae;

const SMALL_SENSORS: [usize; 2] = [160, 192];
/// The impressions of each finger that are enrolled together; the rest are probes.
const ENROLLED_TOUCHES: usize = 4;
/// The share of prints that a quality check turns away.
const WORST_SHARE: f32 = 0.05;

/// The outcome of one condition.
pub struct Trial {
    pub condition: String,
    pub refused: usize,
    /// `None` if the set is too small for this condition.
    pub tradeoff: Option<Tradeoff>,
    /// Whether the scores are on Ridgeprint's scale, so that its threshold applies.
    pub calibrated: bool,
}

/// The images of a set with their fingers' numbers, each finger's together.
pub struct Trials<'a> {
    pub engine: &'a Engine,
    pub prints: &'a [(usize, Image)],
}

impl Trials<'_> {
    /// Ridgeprint's own matching under every condition.
    pub fn of_matching(&self) -> Vec<Trial> {
        let plain = self.each(|_, image| self.engine.extract(image).ok());
        let mut trials = vec![self.trial("as captured", &plain, &plain)];
        for (name, alteration) in [
            ("turned by any angle", Alteration::Turned),
            ("inverted", Alteration::Inverted),
            ("at 700 dpi", Alteration::Finer),
            ("mislabelled, 250 to 1,400 dpi", Alteration::Mislabelled),
        ] {
            trials.push(self.trial(&format!("one print {name}"), &self.altered(alteration), &plain));
        }
        for side in SMALL_SENSORS {
            let small = self.altered(Alteration::Cropped(side));
            trials.push(self.trial(&format!("{side} px against a full print"), &small, &plain));
            trials.push(self.trial(&format!("{side} px against one touch of {side} px"), &small, &small));
            trials.push(
                self.enrolment(&format!("{side} px against {ENROLLED_TOUCHES} touches of {side} px"), &small),
            );
        }
        let mut by_quality = plain;
        by_quality.sort_by_key(|print| print.template.as_ref().map(Template::quality));
        let best = &by_quality[(WORST_SHARE * by_quality.len() as f32).round() as usize..];
        trials.push(self.trial("without the 5% of lowest quality", best, best));
        trials
    }

    /// bozorth3 on Ridgeprint's minutiae, on mindtct's, and on one print of each.
    pub fn of_minutiae(&self) -> [Trial; 3] {
        let analyse =
            |image: &Image| -> Option<Analysis> { pollster::block_on(self.engine.analyse(image)).ok() };
        let ours = self.each(|_, image| analyse(image).as_ref().map(Minutiae::of_analysis));
        let theirs = self.each(|_, image| Minutiae::detect(image));
        let pairs =
            [("Ridgeprint's", &ours, &ours), ("mindtct's", &theirs, &theirs), ("each one's", &ours, &theirs)];
        pairs.map(|(name, prints, references)| Trial {
            condition: format!("bozorth3 on {name} minutiae"),
            refused: refusals(prints),
            tradeoff: PairScores::under(Protocol::AllPairs, prints, references, Minutiae::score).tradeoff(),
            calibrated: false,
        })
    }

    fn each<T: Send>(&self, extract: impl Fn(u64, &Image) -> Option<T> + Sync) -> Vec<Labelled<T>> {
        let print = |(index, (finger, image)): (usize, &(usize, Image))| Labelled {
            finger: *finger,
            template: extract(index as u64, image),
        };
        self.prints.par_iter().enumerate().map(print).collect()
    }

    fn altered(&self, alteration: Alteration) -> Vec<Labelled> {
        self.each(|index, image| {
            self.engine.extract(&alteration.apply(image, &mut Random::keyed(&[index])).ok()?).ok()
        })
    }

    fn score(&self, a: &Template, b: &Template) -> f32 {
        self.engine.compare(a, b, Threshold::default()).map_or(REFUSED, |comparison| comparison.score)
    }

    fn trial(&self, condition: &str, probes: &[Labelled], references: &[Labelled]) -> Trial {
        let tradeoff =
            PairScores::under(Protocol::AllPairs, probes, references, |a, b| self.score(a, b)).tradeoff();
        Trial { condition: condition.to_owned(), refused: refusals(probes), tradeoff, calibrated: true }
    }

    /// Each probe against the best of a finger's enrolled touches.
    fn enrolment(&self, condition: &str, prints: &[Labelled]) -> Trial {
        let fingers = prints
            .chunk_by(|a, b| a.finger == b.finger)
            .filter_map(|finger| finger.split_at_checked(ENROLLED_TOUCHES));
        let (enrolled, probes): (Vec<_>, Vec<_>) = fingers.unzip();
        let attempt = |probe: &Labelled, touches: &[Labelled]| {
            let enrolled: Vec<Template> = touches.iter().filter_map(|touch| touch.template.clone()).collect();
            let verify = |probe| {
                self.engine.rank(probe, [&enrolled[..]].into_iter(), 1, Threshold::default()).ok()?.pop()
            };
            let score = probe.template.as_ref().and_then(verify).map_or(REFUSED, |(_, best)| best.score);
            (probe.finger == touches[0].finger, score)
        };
        let attempts = probes
            .par_iter()
            .copied()
            .flatten()
            .flat_map_iter(|probe| enrolled.iter().map(move |touches| attempt(probe, touches)));
        let (genuine, impostor) = attempts
            .partition_map(|(same, score)| if same { Either::Left(score) } else { Either::Right(score) });
        Trial {
            condition: condition.to_owned(),
            refused: refusals(prints),
            tradeoff: Tradeoff::new(genuine, impostor),
            calibrated: true,
        }
    }
}

fn refusals<T>(prints: &[Labelled<T>]) -> usize {
    prints.iter().filter(|print| print.template.is_none()).count()
}
