//! The report's charts, as SVG.

use std::ops::Range;

use anyhow::Result;
use plotters::prelude::*;

use crate::evaluation::{Outcome, PairScores, REFUSED};

const SIZE: (u32, u32) = (520, 340);
/// These can be told apart with any kind of colour blindness.
const COLOURS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(90, 90, 90), RGBColor(0, 158, 115)];
/// The lowest rate on the trade-off's axes, as a power of ten.
const RAREST: f64 = -5.0;
const LAST_RANK: usize = 20;
const BINS: usize = 50;

type Line<'a> = (&'a str, Vec<(f64, f64)>);

struct Axis<'a> {
    title: &'a str,
    range: Range<f64>,
    ticks: usize,
    label: fn(&f64) -> String,
}

fn plain(value: &f64) -> String {
    ((value * 100.0).round() / 100.0).to_string()
}

pub fn det(outcome: &Outcome) -> Result<String> {
    let place = |rate: f64| rate.log10().max(RAREST);
    let line = |(name, scores): (_, &PairScores)| {
        let tradeoff = scores.tradeoff();
        let mut points: Vec<_> = tradeoff
            .iter()
            .flat_map(|tradeoff| tradeoff.points())
            .map(|(fmr, fnmr)| (place(fmr), place(fnmr)))
            .collect();
        points.dedup_by(|a, b| (a.0 - b.0).abs().max((a.1 - b.1).abs()) < 0.01);
        (name, points)
    };
    let percent = |power: &f64| format!("{}%", (10f64.powf(power + 5.0)).round() / 1000.0);
    let axis = |title| Axis { title, range: RAREST..0.0, ticks: 6, label: percent };
    chart(
        axis("false match rate"),
        axis("false non-match rate"),
        outcome.matchers().map(line).collect(),
        SeriesLabelPosition::LowerLeft,
    )
}

pub fn cmc(outcome: &Outcome) -> Result<String> {
    let last = outcome.score.finger_count().min(LAST_RANK);
    let line = |(name, scores): (_, &PairScores)| {
        let ranks = scores.ranks();
        let found =
            |k| 100.0 * ranks.iter().filter(|(_, rank)| *rank <= k).count() as f64 / ranks.len() as f64;
        (name, (1..=last).map(|k| (k as f64, found(k))).collect())
    };
    let lines: Vec<Line> = outcome.matchers().map(line).collect();
    let lowest = lines.iter().map(|(_, points)| points[0].1).fold(99.0, f64::min).floor();
    chart(
        Axis { title: "rank", range: 1.0..last as f64, ticks: last.min(10), label: plain },
        Axis { title: "found, %", range: lowest..100.0, ticks: 6, label: plain },
        lines,
        SeriesLabelPosition::LowerRight,
    )
}

pub fn histogram(scores: &PairScores, title: &str, threshold: Option<f32>) -> Result<String> {
    let mut kinds = [("genuine", scores.genuine()), ("impostor", scores.impostor())];
    kinds.iter_mut().for_each(|(_, values)| values.retain(|&value| value != REFUSED));
    let all = kinds.iter().flat_map(|(_, values)| values).chain(&threshold).map(|&value| f64::from(value));
    let (low, high) = all.fold((0.0f64, 1.0f64), |(low, high), value| (low.min(value), high.max(value)));
    let width = (high - low) / BINS as f64;
    let line = |(name, values): &(&'static str, Vec<f32>)| {
        let mut shares = [0.0; BINS];
        for &value in values {
            shares[(((f64::from(value) - low) / width) as usize).min(BINS - 1)] +=
                100.0 / values.len() as f64;
        }
        let step = |(bin, share): (usize, f64)| [bin, bin + 1].map(|edge| (low + edge as f64 * width, share));
        (*name, shares.into_iter().enumerate().flat_map(step).collect())
    };
    let mut lines: Vec<Line> = kinds.iter().map(line).collect();
    let tallest = lines.iter().flat_map(|(_, points)| points).map(|point| point.1).fold(1.0, f64::max);
    lines.extend(threshold.map(f64::from).map(|at| ("threshold", vec![(at, 0.0), (at, tallest)])));
    chart(
        Axis { title, range: low..high, ticks: 8, label: plain },
        Axis { title: "pairs, %", range: 0.0..1.05 * tallest, ticks: 6, label: plain },
        lines,
        SeriesLabelPosition::UpperRight,
    )
}

fn chart(x: Axis, y: Axis, lines: Vec<Line>, legend: SeriesLabelPosition) -> Result<String> {
    let mut svg = String::new();
    {
        let (area, font) = (SVGBackend::with_string(&mut svg, SIZE).into_drawing_area(), ("sans-serif", 15));
        let mut builder = ChartBuilder::on(&area);
        let builder = builder.margin(14).margin_right(24).x_label_area_size(40).y_label_area_size(70);
        let mut chart = builder.build_cartesian_2d(x.range, y.range)?;
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(x.title).x_labels(x.ticks).x_label_formatter(&x.label);
        mesh.y_desc(y.title).y_labels(y.ticks).y_label_formatter(&y.label);
        mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.08)).label_style(font).draw()?;
        for ((name, points), colour) in lines.into_iter().zip(COLOURS) {
            let style = colour.stroke_width(2);
            let key = move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style);
            chart.draw_series(LineSeries::new(points, style))?.label(name).legend(key);
        }
        chart
            .configure_series_labels()
            .position(legend)
            .label_font(font)
            .background_style(WHITE.mix(0.8))
            .draw()?;
        area.present()?;
    }
    Ok(svg)
}
