//! How long something takes, over many tries.

use std::hint::black_box;
use std::time::Instant;

use serde::Serialize;

#[derive(Serialize)]
pub struct Timing {
    pub median_ms: f64,
    pub p95_ms: f64,
}

impl Timing {
    /// Does `work`, and adds its milliseconds to `times`.
    pub fn add<T>(times: &mut Vec<f64>, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = black_box(work());
        times.push(started.elapsed().as_secs_f64() * 1e3);
        result
    }

    /// There must be at least one of `times`.
    pub fn of(mut times: Vec<f64>) -> Self {
        times.sort_by(f64::total_cmp);
        Self { median_ms: times[times.len() / 2], p95_ms: times[times.len() * 95 / 100] }
    }
}
