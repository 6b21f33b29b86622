//! An evaluation as one HTML page that needs nothing else.

mod charts;
mod pictures;

use anyhow::Result;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use ridgeprint::Dpi;

use super::{Accuracy, Figures, Outcome};

/// The part of the page about one set.
pub fn section(outcome: &Outcome, figures: &Figures, threshold: f32, dpi: Option<Dpi>) -> Result<Markup> {
    let charts = [
        (
            "Detection error trade-off: lower and further left is better. Rates of zero are drawn on the edge.",
            charts::det(outcome)?,
        ),
        ("Cumulative match: later impressions searched among the first ones.", charts::cmc(outcome)?),
        (
            "Scores, as a share of each kind of pair.",
            charts::histogram(&outcome.score, "score", Some(threshold))?,
        ),
        ("Cosines, likewise.", charts::histogram(&outcome.cosine, "cosine", None)?),
    ];
    Ok(html! {
        section {
            (table(figures, threshold))
            div.grid { @for (caption, svg) in charts { figure { (PreEscaped(svg)) figcaption { (caption) } } } }
            h3 { "Weakest genuine pairs" }
            (pictures::worst_pairs(outcome, true, dpi))
            h3 { "Strongest impostor pairs" }
            (pictures::worst_pairs(outcome, false, dpi))
            @if !outcome.refusals.is_empty() {
                h3 { "Refused prints" }
                ul { @for refusal in &outcome.refusals { li { (refusal) } } }
            }
        }
    })
}

/// The whole page. `about` says what was measured.
pub fn page(about: &str, mean: &Figures, threshold: f32, sections: &[Markup]) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Ridgeprint evaluation" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { "Ridgeprint evaluation" }
                p { (about) " Rates are in percent, with 95% intervals from resampling fingers. A refused print fails all its pairs." }
                p { strong { "This page holds pictures of fingerprints. Share it as you would the prints." } }
                @if sections.len() > 1 { section { (table(mean, threshold)) } }
                @for section in sections { (section) }
            }
        }
    };
    page.into_string()
}

fn table(figures: &Figures, threshold: f32) -> Markup {
    let percent = |rate: f64| format!("{:.2}", 100.0 * rate);
    html! {
        h2 { (figures.name) }
        p { (figures.counts(threshold)) "." }
        table {
            tr { th { "Matcher" } @for name in Accuracy::<f64>::NAMES { th { (name) } } }
            @for (matcher, estimate) in figures.matchers() {
                tr {
                    th { (matcher) }
                    @for (rate, [low, high]) in estimate.rates.into_array().into_iter().zip(estimate.intervals.into_array()) {
                        td { (percent(rate)) " " small { (percent(low)) "–" (percent(high)) } }
                    }
                }
            }
        }
    }
}
