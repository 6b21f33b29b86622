//! `ridgeprint bench-search`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use ridgeprint::template::{EMBEDDING_LEN, Embedding};
use ridgeprint::{Disk, Gallery, Template};
use ridgeprint_trainer::evaluation::{Alteration, Timing};
use ridgeprint_trainer::random::Random;
use ridgeprint_trainer::{dataset, files};
use serde::Serialize;

use super::Options;
use super::recogniser::Recogniser;

/// The length of the exact list whose mates the scan should keep.
const EXACT_TOP: usize = 50;
/// Distractors whose embeddings are mixed into each derived one.
const PARENTS: usize = 4;
const BATCH: usize = 4096;

#[derive(Args)]
pub struct BenchSearch {
    /// Labelled folders. Each finger's first impression is enrolled, and the others are searched for
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// A folder of prints or templates of other fingers, one each
    #[arg(long, value_name = "DIR")]
    distractors: PathBuf,
    /// Fill the gallery to this many entries, with vectors derived from the distractors'
    #[arg(long, value_name = "N", default_value_t = 0)]
    size: usize,
    /// Turn each real print by any angle, and enrol the mirror images of them all as well
    #[arg(long)]
    turned: bool,
    /// A new folder for gallery.rpg, and for embeddings.npy, probes.npy and mates.npy, which another program can search
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

/// Rates are from 0 to 1.
#[derive(Serialize)]
struct Results {
    entries: usize,
    derived: usize,
    probes: usize,
    open_ms: f64,
    /// The 50 nearest embeddings.
    shortlist: Timing,
    /// The same, ranked by their cells.
    search: Timing,
    rank_1: f64,
    rank_1_by_cosine: f64,
    /// Probes whose mate is among the 50 nearest embeddings.
    mates_shortlisted: f64,
    /// The share of the mates in the exact top 50 that the shortlist has too.
    mates_kept: f64,
    /// Probes whose mate was not shortlisted, and outscores all that were.
    lost_to_the_shortlist: f64,
    /// Probes whose mate is not a match.
    false_negative_identification: f64,
    /// Probes that match another entry, as they would if their finger were not enrolled.
    false_positive_identification: f64,
}

type Entry = (String, Template);
/// A print to search for, with its mate's place among those enrolled.
type Probe = (usize, Template);

impl BenchSearch {
    pub fn run(self, options: &Options) -> Result<()> {
        let (recogniser, path) = (Recogniser::new(options)?, self.output.join("gallery.rpg"));
        ensure!(!path.exists(), "{} exists; give a new folder", path.display());
        let (enrolled, probes) = self.fingers(&recogniser, options)?;
        files::create_folder(&self.output)?;
        let gallery = Gallery::open_or_create(Disk::writing(&path, || ())?, &recogniser.model)?;
        let (embeddings, derived) = self.fill(&gallery, &enrolled, &recogniser)?;
        let queries: Vec<Embedding> = probes.iter().map(|(_, probe)| *probe.quantised_embedding()).collect();
        for (name, rows) in [("embeddings.npy", &embeddings), ("probes.npy", &queries)] {
            files::write_array(&self.output.join(name), &[rows.len(), EMBEDDING_LEN], rows.as_flattened())?;
        }
        let mates: Vec<u32> = probes.iter().map(|&(mate, _)| mate as u32).collect();
        files::write_array(&self.output.join("mates.npy"), &[mates.len()], &mates)?;

        let lengths: Vec<f32> = embeddings.iter().map(|embedding| dot(embedding, embedding).sqrt()).collect();
        let exact: Vec<usize> =
            probes.par_iter().map(|(mate, probe)| exact_rank(probe, *mate, &embeddings, &lengths)).collect();
        let started = Instant::now();
        let gallery = Gallery::open(Disk::reading(&path)?)?;
        let open_ms = started.elapsed().as_secs_f64() * 1e3;
        let (mut scans, mut searches) = (Vec::new(), Vec::new());
        let [mut first, mut kept, mut missed, mut false_alarms, mut lost, mut shortlisted] = [0; 6];
        for ((mate, probe), &exact) in probes.iter().zip(&exact) {
            let shortlist = Timing::add(&mut scans, || gallery.shortlist(probe, EXACT_TOP))?;
            let has_mate = shortlist.iter().any(|(id, _)| *id == enrolled[*mate].0);
            shortlisted += usize::from(has_mate);
            kept += usize::from(exact <= EXACT_TOP && has_mate);
        }
        for (mate, probe) in &probes {
            let hits = Timing::add(&mut searches, || {
                gallery.search(&recogniser.engine, probe, 5, options.threshold)
            })?;
            let is_mate = |id: &String| *id == enrolled[*mate].0;
            let matches = |mated| hits.iter().any(|hit| hit.comparison.is_match && is_mate(&hit.id) == mated);
            first += usize::from(is_mate(&hits[0].id));
            let own = recogniser.engine.compare(probe, &enrolled[*mate].1, options.threshold)?;
            lost += usize::from(own.score > hits[0].comparison.score);
            missed += usize::from(!matches(true));
            false_alarms += usize::from(matches(false));
        }
        let within = |rank| exact.iter().filter(|&&exact| exact <= rank).count();
        let share = |count: usize| count as f64 / probes.len() as f64;
        let results = Results {
            entries: gallery.len(),
            derived,
            probes: probes.len(),
            open_ms,
            shortlist: Timing::of(scans),
            search: Timing::of(searches),
            rank_1: share(first),
            rank_1_by_cosine: share(within(1)),
            mates_shortlisted: share(shortlisted),
            mates_kept: kept as f64 / within(EXACT_TOP) as f64,
            lost_to_the_shortlist: share(lost),
            false_negative_identification: share(missed),
            false_positive_identification: share(false_alarms),
        };
        options.print(&results, || serde_json::to_string_pretty(&results).expect("results are plain data"))
    }

    /// The real prints that are enrolled, and the probes. A refusal is an error, unless it is of a mirror image.
    fn fingers(&self, recogniser: &Recogniser, options: &Options) -> Result<(Vec<Entry>, Vec<Probe>)> {
        let (mut enrolled, mut probes) = (Vec::new(), Vec::new());
        for folder in &self.folders {
            for finger in dataset::Dataset::read(folder, true)?.fingers {
                let altered = |(index, path): (usize, &PathBuf), alterations: &[Alteration]| {
                    let mut random = Random::keyed(&[enrolled.len() as u64, index as u64]);
                    let mut image = files::read_image(path, options.dpi)?;
                    for alteration in alterations {
                        image = alteration.apply(&image, &mut random)?;
                    }
                    files::naming(path, || Ok(recogniser.engine.extract(&image)?))
                };
                let (prints, mut mirrored) = (finger.prints.par_iter().enumerate(), Vec::new());
                let mut templates: Vec<Template> = if self.turned {
                    let mirror = |print| altered(print, &[Alteration::Mirrored, Alteration::Turned]).ok();
                    mirrored = prints.clone().filter_map(mirror).collect();
                    prints.map(|print| altered(print, &[Alteration::Turned])).collect::<Result<_>>()?
                } else {
                    prints.map(|(_, path)| recogniser.template(path)).collect::<Result<_>>()?
                };
                probes.extend(templates.drain(1..).map(|probe| (enrolled.len(), probe)));
                for template in templates.into_iter().chain(mirrored) {
                    enrolled.push((format!("finger {}", enrolled.len()), template));
                }
            }
        }
        ensure!(!probes.is_empty(), "no finger has a second impression to search for");
        Ok((enrolled, probes))
    }

    /// Returns every entry's embedding, and how many of them are derived.
    fn fill(
        &self,
        gallery: &Gallery<Disk>,
        enrolled: &[Entry],
        recogniser: &Recogniser,
    ) -> Result<(Vec<Embedding>, usize)> {
        let paths = files::prints_under(&self.distractors, true)?.prints;
        let distractors: Vec<Template> =
            paths.par_iter().filter_map(|path| recogniser.template(path).ok()).collect();
        ensure!(!distractors.is_empty(), "{}: no prints were found", self.distractors.display());
        let mut embeddings = Vec::new();
        let mut add = |entries: &[Entry]| {
            embeddings.extend(entries.iter().map(|(_, template)| *template.quantised_embedding()));
            gallery.add(entries)
        };
        add(enrolled)?;
        let others = self.size.saturating_sub(enrolled.len()).max(distractors.len());
        for first in (0..others).step_by(BATCH) {
            let entry = |index: usize| {
                let template =
                    distractors.get(index).cloned().unwrap_or_else(|| derived(&distractors, index));
                (format!("other {index}"), template)
            };
            add(&(first..others.min(first + BATCH)).into_par_iter().map(entry).collect::<Vec<_>>())?;
        }
        Ok((embeddings, others - distractors.len()))
    }
}

/// One distractor's cells, under a random mix of several's embeddings, which spreads as theirs do.
fn derived(distractors: &[Template], index: usize) -> Template {
    let (mut random, mut mix) = (Random::keyed(&[index as u64]), [0.0; EMBEDDING_LEN]);
    for _ in 0..PARENTS {
        let (parent, weight) = (random.pick(distractors).embedding(), random.normal(1.0));
        mix.iter_mut().zip(parent).for_each(|(sum, value)| *sum += weight * value);
    }
    let donor = random.pick(distractors);
    let mut views = donor.views();
    Template::new(donor.model(), &mix, [(); 2].map(|()| views.next().unwrap_or_default()))
        .expect("a random mix has a direction")
}

/// The mate's place when every embedding is compared with the probe's, with no prefilter.
fn exact_rank(probe: &Template, mate: usize, embeddings: &[Embedding], lengths: &[f32]) -> usize {
    let probe = probe.quantised_embedding();
    let of_mate = dot(probe, &embeddings[mate]) / lengths[mate];
    dispatch!(Level::new(), _ => {
        let mut rank = 0;
        for (embedding, length) in embeddings.iter().zip(lengths) {
            rank += usize::from(dot(probe, embedding) / length >= of_mate);
        }
        rank
    })
}

#[inline(always)]
fn dot(a: &Embedding, b: &Embedding) -> f32 {
    let mut sum = 0;
    for (&a, &b) in a.iter().zip(b) {
        sum += i32::from(a) * i32::from(b);
    }
    sum as f32
}
