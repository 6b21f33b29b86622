//! `ridgeprint calibrate-records`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use rayon::prelude::*;
use ridgeprint::minutiae::RecordView;
use ridgeprint::minutiae::matching::Scales;
use ridgeprint::{Image, Template};
use ridgeprint_trainer::calibration::Scores;
use ridgeprint_trainer::evaluation::{Alteration, Tradeoff};
use ridgeprint_trainer::random::Random;
use ridgeprint_trainer::records::{Form, Trial, fit};
use ridgeprint_trainer::{dataset, files};
use serde::Serialize;

use super::Options;
use super::recogniser::Recogniser;

/// The side of the small sensor whose prints are also tried, in pixels at 500 dpi.
const SMALL_SENSOR: usize = 192;

#[derive(Args)]
pub struct CalibrateRecords {
    /// Labelled folders of images, one for each sensor. mindtct makes records of them all
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Another vendor's records of some of those images, as DIR/<the folder's name>/<the image's stem>.*
    #[arg(long, value_name = "DIR")]
    records: Vec<PathBuf>,
    /// Measure these folders, by their names, without fitting to them
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    hold_out: Vec<String>,
    /// Where to write the scales, which the library is built with: core/src/minutiae/matching/scales.json
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Points taken off every score, as an allowance for sensors and vendors unlike these
    #[arg(long, value_name = "POINTS", default_value_t = 10)]
    margin: u8,
}

/// One set's prints in every form.
struct Set {
    images: Form,
    crops: Form,
    records: Vec<Form>,
}

/// How one trial fares. Rates are from 0 to 1.
#[derive(Serialize)]
struct Check {
    name: String,
    eer: f64,
    fnmr_at_40: f64,
    impostor_pairs: usize,
    /// Impostor pairs that reach scores of 20, 30 and 40.
    false_matches: [usize; 3],
}

impl Check {
    fn new(name: String, Scores { genuine, impostor }: Scores) -> Option<Self> {
        let false_matches =
            [20.0, 30.0, 40.0].map(|least| impostor.iter().filter(|&&score| score >= least).count());
        let (impostor_pairs, tradeoff) = (impostor.len(), Tradeoff::new(genuine, impostor)?);
        Some(Self {
            name,
            eer: tradeoff.equal_error_rate(),
            fnmr_at_40: tradeoff.rates(40.0).1,
            impostor_pairs,
            false_matches,
        })
    }

    fn line(&self) -> String {
        let Self { name, impostor_pairs, false_matches: [at_20, at_30, at_40], .. } = self;
        let (eer, fnmr) = (100.0 * self.eer, 100.0 * self.fnmr_at_40);
        format!(
            "{name}: EER {eer:.2}%, FNMR at 40 {fnmr:.1}%; of {impostor_pairs} impostor pairs, {at_20} reach 20, {at_30} reach 30 and {at_40} reach 40\n"
        )
    }
}

fn name_of(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().display().to_string()
}

impl CalibrateRecords {
    pub fn run(self, options: &Options) -> Result<()> {
        let recogniser = Recogniser::new(options)?;
        let sets = self.folders.iter().map(|folder| self.read(folder, &recogniser, options));
        let sets: Vec<Set> = sets.collect::<Result<_>>()?;
        let (mut with_image, mut with_record, mut checks) = (Vec::new(), Vec::new(), Vec::new());
        for (set, Set { images, crops, records }) in sets.iter().enumerate() {
            with_image.extend(records.iter().map(|record| Trial { set, forms: [images, record] }));
            with_image.extend(records.last().map(|record| Trial { set, forms: [crops, record] }));
            for (index, first) in records.iter().enumerate() {
                with_record
                    .extend(records[index..].iter().map(|second| Trial { set, forms: [first, second] }));
            }
        }
        let mut scale = |trials: &[Trial]| {
            let is_included = |set: usize| !self.hold_out.contains(&name_of(&self.folders[set]));
            let (scale, scores) = fit(trials, is_included, self.margin.into())?;
            checks.extend(trials.iter().zip(scores).filter_map(|(Trial { set, forms: [a, b] }, scores)| {
                Check::new(format!("{}, {} against {}", name_of(&self.folders[*set]), a.name, b.name), scores)
            }));
            Some(scale)
        };
        let both = scale(&with_image).zip(scale(&with_record));
        let (with_image, with_record) = both.context("there are too few pairs; give at least 20 fingers")?;
        files::write(&self.output, &serde_json::to_vec(&Scales { with_image, with_record })?)?;
        options.print(&checks, || {
            format!("{}wrote {}", checks.iter().map(Check::line).collect::<String>(), self.output.display())
        })
    }

    fn read(&self, folder: &Path, recogniser: &Recogniser, options: &Options) -> Result<Set> {
        let (engine, paths) = (&recogniser.engine, dataset::paths(folder, false)?);
        let form = |name: &str, template: &(dyn Fn(usize, &Path) -> Option<Template> + Sync)| {
            let print =
                |(index, (finger, path)): (usize, &(usize, PathBuf))| (*finger, template(index, path));
            Form::new(name, paths.par_iter().enumerate().map(print).collect::<Vec<_>>().into_iter())
        };
        let image = |path: &Path| files::read_image(path, options.dpi).ok();
        let by_mindtct = |image: Image| {
            let (size, minutiae) = ([image.width(), image.height()], ridgeprint_baseline::detect(&image)?);
            Template::of_record(
                engine.model(),
                &[RecordView { position: None, size, dpi: image.dpi(), minutiae }],
            )
            .ok()
        };
        let mut records = vec![form("mindtct", &|_, path| by_mindtct(image(path)?))];
        for vendor in self.records.iter().filter(|vendor| vendor.join(name_of(folder)).is_dir()) {
            let listed = files::prints_under(&vendor.join(name_of(folder)), true)?.prints;
            let by_stem: HashMap<_, _> = listed.iter().map(|path| (files::stem(path), path)).collect();
            records.push(form(&name_of(vendor), &|_, path| {
                recogniser.template(by_stem.get(&files::stem(path))?).ok()
            }));
        }
        let crop = |index: usize, path: &Path| {
            let mut random = Random::keyed(&[index as u64]);
            engine.extract(&Alteration::Cropped(SMALL_SENSOR).apply(&image(path)?, &mut random).ok()?).ok()
        };
        let images = form("images", &|_, path| recogniser.template(path).ok());
        Ok(Set { images, crops: form("a small sensor", &crop), records })
    }
}
