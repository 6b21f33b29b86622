//! `ridgeprint extract`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use rayon::prelude::*;
use ridgeprint::template::EMBEDDING_LEN;
use ridgeprint::{Advice, Analysis, Standard};
use ridgeprint_files::{self as files, Listing};
use serde::Serialize;

use super::Options;
use super::recogniser::Recogniser;

#[derive(Args)]
pub struct Extract {
    /// Prints, or folders of images
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The folder for the <stem>.rpt templates
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Also write each embedding as <stem>.npy
    #[arg(long)]
    npy: bool,
    /// Also write each image's minutiae as <stem>.iso, an ISO/IEC 19794-2:2005 record
    #[arg(long)]
    iso: bool,
    /// The same as <stem>.ansi, an ANSI 378-2004 record
    #[arg(long)]
    ansi: bool,
}

#[derive(Serialize)]
struct Extracted {
    image: String,
    template: String,
    quality: u8,
    fingers: usize,
    /// The resolution at which a reader's image was read.
    dpi: Option<u16>,
    advice: Option<Advice>,
}

impl Extract {
    pub fn run(self, options: &Options) -> Result<()> {
        let Listing { prints, unread } = files::named_prints(&self.paths, false)?;
        let recogniser = Recogniser::new(options)?;
        files::create_folder(&self.output)?;
        let results: Vec<_> = prints.par_iter().map(|path| self.extract(path, &recogniser)).collect();
        unread.iter().for_each(|path| eprintln!("refused {}: {}", path.display(), files::UNREAD));
        let report =
            |result: Result<Extracted>| result.inspect_err(|error| eprintln!("refused {error:#}")).ok();
        let written: Vec<Extracted> = results.into_iter().filter_map(report).collect();
        if options.json || !written.is_empty() {
            let line = |Extracted { template, quality, fingers, advice, .. }: &Extracted| {
                let fingers = if *fingers > 1 { format!("{fingers} fingers, ") } else { String::new() };
                let advice = advice.map(|advice| format!(": {}", advice.message())).unwrap_or_default();
                format!("{template} ({fingers}quality {quality}{advice})")
            };
            options.print(&written, || written.iter().map(line).collect::<Vec<_>>().join("\n"))?;
        }
        let found = prints.len() + unread.len();
        ensure!(written.len() == found, "{} of {found} prints gave no template", found - written.len());
        Ok(())
    }

    fn extract(&self, path: &Path, recogniser: &Recogniser) -> Result<Extracted> {
        let target = |extension| {
            self.output.join(path.file_stem().unwrap_or_default()).with_added_extension(extension)
        };
        let (template, analysis) = recogniser.analyse_beside(path, None)?;
        let advice = analysis.as_ref().and_then(Analysis::advice);
        let dpi =
            analysis.as_ref().filter(|found| found.fingertips.is_empty()).map(|found| found.dpi.across());
        for (is_wanted, extension, standard) in
            [(self.iso, "iso", Standard::Iso), (self.ansi, "ansi", Standard::Ansi)]
        {
            if is_wanted {
                let only_images =
                    || format!("{}: a record is written only of an image; give the image", path.display());
                files::write(
                    &target(extension),
                    &analysis.as_ref().with_context(only_images)?.record(standard),
                )?;
            }
        }
        if self.npy {
            files::write_array(&target("npy"), &[EMBEDDING_LEN], &template.embedding())?;
        }
        files::write(&target("rpt"), &template.to_bytes())?;
        Ok(Extracted {
            image: path.display().to_string(),
            template: target("rpt").display().to_string(),
            quality: template.quality(),
            fingers: template.finger_count(),
            dpi,
            advice,
        })
    }
}
