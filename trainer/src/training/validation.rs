//! Checking a model on fingers that it never trains on, and fitting its first score scale to them.
//!
//! Good models make no errors on a few dozen clean fingers, and so could not be ranked by them. Each
//! held-out finger therefore comes again as its mirror image, badly pressed, beside synthetic twins.

use anyhow::Result;
use rayon::prelude::*;
use ridgeprint::extraction::Backend;
use ridgeprint::matching::{Calibration, Measure};
use ridgeprint::{Dpi, Engine, Image, Model, Template};
use serde::{Deserialize, Serialize};

use super::corpus::Corpus;
use crate::calibration::{Census, Counted, Print};
use crate::evaluation::{Labelled, PairScores};
use crate::random::Random;
use crate::synthesis::{Flow, Pattern, Sensor, Shape, Skin, Touch};

/// Synthetic fingers make up this number, or are as many as the real ones if that is more.
const FEWEST_FINGERS: usize = 40;
/// Apart from the seeds that people give `synth`, whose output may be the training data.
const SEED: u64 = u64::MAX;
/// A genuine pair this many deviations above the impostors is safe, and gains nothing by more.
const AMPLE_SEPARATION: f64 = 8.0;
/// Points taken off the first scale. It rests on few pairs, whose prints are mostly poor, and clean
/// impostors resemble one another more.
const MARGIN: f32 = 15.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Report {
    pub step: u64,
    pub eer: f64,
    pub cosine_eer: f64,
    /// How many of the impostors' deviations a genuine pair lies above their mean, on average. This
    /// picks the best model: on a few dozen fingers the EER moves in steps too coarse for that.
    pub separation: f64,
    pub cosine_separation: f64,
}

/// A calibrated model, and how well it did.
#[derive(Clone)]
pub struct Assessed {
    pub model: Model,
    pub report: Report,
}

impl Assessed {
    /// The better of this and an `earlier` one. A tie goes to this.
    pub fn or_better(self, earlier: Option<Self>) -> Self {
        earlier.filter(|earlier| earlier.report.separation > self.report.separation).unwrap_or(self)
    }
}

pub struct Validation {
    /// Each with the number of its finger.
    prints: Vec<(usize, Image)>,
    backend: Backend,
}

impl Validation {
    pub fn new(corpus: &Corpus, backend: Backend) -> Result<Self> {
        let real = corpus
            .held_out
            .par_iter()
            .map(|finger| finger.prints.iter().map(|path| corpus.image(path)).collect());
        let mut fingers: Vec<Vec<Image>> = real.collect::<Result<_>>()?;
        let paired: Vec<_> = fingers.iter().filter(|prints| prints.len() > 1).collect();
        let families = FEWEST_FINGERS.saturating_sub(2 * paired.len()).max(paired.len()).div_ceil(2);
        let mut harder: Vec<_> =
            paired.par_iter().enumerate().map(|(index, prints)| mirrored(index, prints)).collect();
        harder.par_extend((0..families).into_par_iter().flat_map_iter(twins));
        fingers.extend(harder);
        let numbered = fingers.into_iter().enumerate();
        let prints =
            numbered.flat_map(|(finger, images)| images.into_iter().map(move |image| (finger, image)));
        Ok(Self { prints: prints.collect(), backend })
    }

    /// Fails if the weights of `model`, which is that of `step`, are not finite.
    pub fn assess(&self, model: Model, step: u64) -> Result<Assessed> {
        let engine = Engine::on(&model, self.backend.clone())?;
        let extract = |(finger, image): &(usize, Image)| Labelled {
            finger: *finger,
            template: engine.extract(image).ok(),
        };
        let prints: Vec<Labelled> = self.prints.par_iter().map(extract).collect();
        let cosines = PairScores::measure(&prints, Template::cosine);
        let (calibration, scores) = match model.description().architecture.measure() {
            Measure::Cosine => (first_curve(&cosines), PairScores::measure(&prints, Template::cosine)),
            Measure::Cells => {
                let calibration = first_scale(&prints);
                let similarity = |a: &Template, b: &Template| calibration.for_pair(a, b).0.similarity(a, b);
                let scores = PairScores::measure(&prints, similarity);
                (calibration, scores)
            }
        };
        let eer = |scores: &PairScores| scores.tradeoff().map_or(1.0, |tradeoff| tradeoff.equal_error_rate());
        let impostors = scores.compared_impostors();
        let report = Report {
            step,
            eer: eer(&scores),
            cosine_eer: eer(&cosines),
            separation: separation(&scores.genuine(), &impostors),
            cosine_separation: separation(&cosines.genuine(), &cosines.compared_impostors()),
        };
        Ok(Assessed { model: model.with_calibration(calibration), report })
    }
}

fn first_curve(cosines: &PairScores) -> Calibration {
    Counted::of(cosines.compared_impostors()).curve(MARGIN).unwrap_or_default().into()
}

/// One scale for every size, since the prints are of several and are too few to divide.
fn first_scale(prints: &[Labelled]) -> Calibration {
    let prints = prints.iter().map(|print| Print::of_template(print.finger, print.template.as_ref()));
    let general =
        Census::take(&[prints.collect()]).fit(|_| true, MARGIN).and_then(|all| all.scale(None).cloned());
    general.map_or_else(Calibration::default, |scale| Calibration::of_scales(vec![scale]))
}

/// The first two impressions of a real finger, as those of another finger.
fn mirrored(index: usize, prints: &[Image]) -> Vec<Image> {
    let random = &mut Random::keyed(&[SEED, 0, index as u64]);
    let shape = Shape::unchanged(random).mirrored();
    prints[..2]
        .iter()
        .map(|print| pressed(&Skin::of_print(print, &Flow::estimate(print)), shape, random))
        .collect()
}

/// Two impressions each of two synthetic fingers with one flow.
fn twins(family: usize) -> [Vec<Image>; 2] {
    let random = &mut Random::keyed(&[SEED, 1, family as u64]);
    let flow = Pattern::draw(random).flow(random);
    let grow = Skin::twins(&flow, random);
    [(); 2].map(|()| {
        let (skin, shape) = (grow(random), Shape::unchanged(random));
        (0..2).map(|_| pressed(&skin, shape, random)).collect()
    })
}

/// Any touch of `skin`, sometimes at any angle, and sometimes on a small sensor.
fn pressed(skin: &Skin, shape: Shape, random: &mut Random) -> Image {
    let side = *random.pick(&[192, 256, 352, 352]);
    let radians = if random.chance(0.25) { random.radians() } else { random.normal(0.25) };
    let anchor = skin.centre + random.offset(30.0);
    let touch = Touch::draw(skin, shape, side, (anchor, radians), random);
    let grey = touch.impress(skin, Sensor::draw(random), random).grey;
    Image::from_plane(&grey, Dpi::default()).expect("the impression has a usable size")
}

fn separation(genuine: &[f32], impostors: &[f32]) -> f64 {
    let mean = |values: &[f32], of: &dyn Fn(f64) -> f64| {
        values.iter().map(|&value| of(value.into())).sum::<f64>() / values.len().max(1) as f64
    };
    let usual = mean(impostors, &|value| value);
    let deviation = mean(impostors, &|value| (value - usual).powi(2)).sqrt();
    // With every stranger refused or alike, there is nothing to be apart from.
    if deviation == 0.0 {
        return 0.0;
    }
    mean(genuine, &|value| ((value - usual) / deviation).clamp(0.0, AMPLE_SEPARATION))
}
