//! A bar for long jobs, which shows only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar at `done` of `len`, with the rate and the time left. It clears itself when dropped.
pub fn bar(len: u64, done: u64, unit: &str) -> ProgressBar {
    let template = format!("{{bar:30}} {{pos}}/{{len}} {unit}, {{per_sec}}, {{eta}} left{{msg}}");
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    let bar =
        ProgressBar::new(len).with_style(style).with_position(done).with_finish(ProgressFinish::AndClear);
    bar.reset_eta();
    bar
}
