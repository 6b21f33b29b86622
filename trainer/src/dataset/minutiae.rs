//! The minutiae that a real print is taught to have.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ridgeprint::minutiae::read_record;
use ridgeprint::{Dpi, Image, Minutia};
use serde::Deserialize;

use crate::files;

/// Below this, most of what mindtct finds is noise.
const LEAST_DETECTED_CONFIDENCE: f32 = 0.2;

/// Reads a file of labels, in the pixels of an image of this height and resolution.
type Parse = fn(&[u8], usize, Dpi) -> Result<Vec<Minutia>>;

const FORMATS: [(&str, Parse); 5] =
    [("iso", record), ("ist", record), ("fmr", record), ("ansi", record), ("xyt", xyt)];

/// A file of minutiae that lies beside an image.
pub struct LabelFile(PathBuf, Parse);

impl LabelFile {
    /// The one named as `image` is, with its extension replaced or added to.
    pub fn beside(image: &Path) -> Option<Self> {
        let named = |&(extension, parse): &(&str, Parse)| {
            let cases = [extension.to_owned(), extension.to_uppercase()].into_iter();
            let mut paths =
                cases.flat_map(|case| [image.with_extension(&case), image.with_added_extension(case)]);
            paths.find(|path| path.is_file()).map(|path| Self(path, parse))
        };
        // Other programs write JSON too, so only what `synth` wrote counts.
        let synthetic = || {
            Some(Self(image.with_extension("json"), json)).filter(|file| file.read(0, Dpi::default()).is_ok())
        };
        FORMATS.iter().find_map(named).or_else(synthetic)
    }

    pub fn read(&self, height: usize, dpi: Dpi) -> Result<Vec<Minutia>> {
        files::naming(&self.0, || self.1(&files::read_print(&self.0)?, height, dpi))
    }
}

/// The minutiae of the `image` that was read from `path`, in its pixels at `dpi`: those of the
/// file beside it, or else mindtct's.
pub fn minutiae(path: &Path, image: &Image, dpi: f32) -> Result<Vec<Minutia>> {
    let mut minutiae = match LabelFile::beside(path) {
        Some(file) => file.read(image.height(), image.dpi())?,
        None => {
            let found = ridgeprint_baseline::detect(image).unwrap_or_default().into_iter();
            found.filter(|minutia| minutia.confidence >= LEAST_DETECTED_CONFIDENCE).collect()
        }
    };
    minutiae.iter_mut().for_each(|minutia| *minutia = minutia.moved(|pixel| image.point_at(pixel, dpi)));
    Ok(minutiae)
}

/// The first view of an ISO or ANSI record, which may have been made at another resolution.
fn record(bytes: &[u8], _: usize, dpi: Dpi) -> Result<Vec<Minutia>> {
    Ok(read_record(bytes)?[0].minutiae_at(dpi))
}

/// A row of `x y theta [quality]` for each minutia, as mindtct writes them by default.
fn xyt(bytes: &[u8], height: usize, _: Dpi) -> Result<Vec<Minutia>> {
    let minutia = |(index, line): (usize, &str)| {
        let cells = line.split(|character: char| character.is_whitespace() || ",;".contains(character));
        let mut numbers = cells
            .filter(|cell| !cell.is_empty())
            .map(|cell| cell.parse().ok().filter(|n: &f32| n.is_finite()));
        let mut next =
            || numbers.next().flatten().with_context(|| format!("line {} is not `x y theta`", index + 1));
        Ok(ridgeprint_baseline::from_xyt([next()?, next()?, next()?], height))
    };
    let lines = str::from_utf8(bytes)?.trim_start_matches('\u{feff}').lines().enumerate();
    lines.filter(|(_, line)| !line.trim().is_empty()).map(minutia).collect()
}

fn json(bytes: &[u8], _: usize, _: Dpi) -> Result<Vec<Minutia>> {
    #[derive(Deserialize)]
    struct Labels {
        minutiae: Vec<Minutia>,
    }
    Ok(serde_json::from_slice::<Labels>(bytes)?.minutiae)
}

#[cfg(test)]
mod tests {
    use ridgeprint::Standard;
    use ridgeprint::geometry::Point;
    use ridgeprint::minutiae::RecordView;

    use super::*;

    #[test]
    fn every_kind_of_label_file_gives_the_same_minutia() {
        let image = Image::from_pixels(200, 100, vec![255; 20_000], Dpi::new(1000.0).unwrap()).unwrap();
        // It points down the image. NIST counts y upwards, and points the other way.
        let truth = Minutia::at(Point::new(41.0, 31.0), 90f32.to_radians());
        let record = |standard, dpi, minutia| {
            RecordView { position: None, size: [200, 100], dpi, minutiae: vec![minutia] }
                .to_record(standard, 50)
        };
        // A quarter of the resolution puts the same place at these pixels.
        let coarse = Minutia { position: Point::new(10.0, 7.0), ..truth };
        let files = [
            ("1_1.iso", record(Standard::Iso, image.dpi(), truth)),
            ("1_1.ansi", record(Standard::Ansi, image.dpi(), truth)),
            ("1_1.fmr", record(Standard::Iso, Dpi::new(254.0).unwrap(), coarse)),
            ("1_1.xyt", b"41 69 90 77\n".to_vec()),
            ("1_1.png.XYT", "\u{feff}\r\n41,\t69, 90\r\n\r\n".into()),
            ("1_1.json", serde_json::json!({ "minutiae": [truth] }).to_string().into()),
        ];
        for (name, bytes) in files {
            let folder = tempfile::tempdir().unwrap();
            std::fs::write(folder.path().join(name), bytes).unwrap();
            let [found] = minutiae(&folder.path().join("1_1.png"), &image, 500.0).unwrap()[..] else {
                panic!("{name}")
            };
            assert!((found.position - Point::new(20.25, 15.25)).length() < 1.0, "{name}: {found:?}");
            assert!((found.radians - truth.radians).abs() < 1e-4, "{name}");
        }
    }
}
