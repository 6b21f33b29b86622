//! `ridgeprint synth`.

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, value_parser};
use rayon::prelude::*;
use ridgeprint_trainer::random::Random;
use ridgeprint_trainer::synthesis::scene::{Gesture, Shot, Subject};
use ridgeprint_trainer::synthesis::{DPI, Field, Flow, LabelledPrint, Pattern, Population, Sensor};
use ridgeprint_trainer::{dataset, files};
use serde_json::json;

use super::Options;

#[derive(Args)]
pub struct Synth {
    /// An empty or new folder for <finger>_<impression>.png and its labels in .json
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// How many fingers to make
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u64).range(1..))]
    fingers: u64,
    /// How many impressions of each
    #[arg(long, value_name = "M", default_value_t = 4, value_parser = value_parser!(u64).range(1..))]
    impressions: u64,
    /// Make every K consecutive fingers twins: one ridge flow, different minutiae
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = value_parser!(u64).range(1..))]
    twins: u64,
    /// Make only this class
    #[arg(long, conflicts_with = "flows")]
    pattern: Option<Pattern>,
    /// Use only this kind of sensor
    #[arg(long)]
    sensor: Option<Sensor>,
    /// Take ridge flows from the prints in this training folder
    #[arg(long, value_name = "DIR")]
    flows: Option<PathBuf>,
    /// Photograph the fingers too, into DIR/photos: each alone, or every four as a hand
    #[arg(long, value_name = "GESTURE")]
    photos: Option<Gesture>,
    /// The same seed gives the same prints
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Synth {
    pub fn run(self, options: &Options) -> Result<()> {
        let in_use = fs::read_dir(&self.output).is_ok_and(|mut entries| entries.next().is_some());
        ensure!(
            !in_use,
            "{} is not empty; give a new folder, so that no print is overwritten or mislabelled",
            self.output.display()
        );
        let real = self
            .flows
            .as_deref()
            .map(|folder| dataset::Dataset::read(folder, false).map(|dataset| dataset.fingers))
            .transpose()?
            .unwrap_or_default();
        let estimate = |finger: &dataset::Finger| {
            Ok(Flow::estimate(&files::read_image(&finger.prints[0], options.dpi)?))
        };
        let flows = real.par_iter().map(estimate).collect::<Result<Vec<_>>>()?;
        let Self { twins, pattern, sensor, seed, .. } = self;
        let population = Population { seed, twins, pattern, sensor, flows: &flows };

        files::create_folder(&self.output)?;
        (0..self.fingers).into_par_iter().try_for_each(|index| {
            let finger = population.finger(index);
            let pattern = finger.pattern;
            finger.impressions(self.impressions).zip(1..).try_for_each(|(print, impression)| {
                let path = self.output.join(format!("{}_{impression}.png", index + 1));
                files::naming(&path, || write(&path, &print, pattern))
            })
        })?;
        let prints = self.fingers * self.impressions;
        let mut result = json!({ "fingers": self.fingers, "prints": prints });
        let mut text =
            format!("wrote {prints} prints of {} fingers to {}", self.fingers, self.output.display());
        if let Some(gesture) = self.photos {
            let photos = self.photograph(&population, gesture)?;
            result["photos"] = photos.into();
            text += &format!(", and {photos} photos");
        }
        options.print(&result, || text)
    }

    /// Writes photos of the same fingers, and counts them.
    fn photograph(&self, population: &Population, gesture: Gesture) -> Result<u64> {
        let folder = self.output.join("photos");
        files::create_folder(&folder)?;
        let fingers_each = if gesture == Gesture::Fingertip { 1 } else { 4 };
        let subjects = self.fingers.div_ceil(fingers_each);
        (0..subjects).into_par_iter().try_for_each(|index| {
            let subject = Subject::new(population, index * fingers_each);
            (1..=self.impressions).try_for_each(|impression| {
                let random = &mut Random::keyed(&[self.seed, index, impression]);
                let photo = subject.photograph(&Shot::draw(gesture, random), random);
                let path = folder.join(format!("{}_{impression}.jpg", index + 1));
                files::write(
                    &path.with_extension("json"),
                    json!({ "fingertips": photo.fingertips }).to_string().as_bytes(),
                )?;
                files::write(&path, &photo.jpeg)
            })
        })?;
        Ok(subjects * self.impressions)
    }
}

fn write(path: &Path, print: &LabelledPrint, pattern: Option<Pattern>) -> Result<()> {
    let LabelledPrint { image, sensor, centre, radians, minutiae, mask } = print;
    let mut encoder =
        png::Encoder::new(BufWriter::new(File::create(path)?), image.width() as u32, image.height() as u32);
    let per_metre = (DPI / 0.0254).round() as u32;
    encoder.set_pixel_dims(Some(png::PixelDimensions {
        xppu: per_metre,
        yppu: per_metre,
        unit: png::Unit::Meter,
    }));
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image.pixels())?;
    writer.finish()?;

    let row = |row: &[f32]| row.iter().map(|&value| if value > 0.5 { '1' } else { '0' }).collect();
    let rows: Vec<String> = mask.0.values.chunks_exact(mask.0.width).map(row).collect();
    let labels = json!({
        "pattern": pattern,
        "sensor": sensor,
        "pose": { "centre": centre, "radians": radians },
        "minutiae": minutiae,
        "mask": { "step": Field::STEP, "rows": rows },
    });
    Ok(fs::write(path.with_extension("json"), labels.to_string())?)
}
