//! Making data ahead of the device that trains on it.

use std::collections::VecDeque;
use std::sync::LazyLock;
use std::sync::mpsc::sync_channel;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Cores left for the threads that drive a GPU, where there are plenty.
const DRIVING_CORES: usize = 2;

/// Apart from rayon's own pool, where training on a CPU would queue behind data that is not yet needed.
static WORKERS: LazyLock<ThreadPool> = LazyLock::new(|| {
    let cores = rayon::current_num_threads();
    let workers = if cores > 2 * DRIVING_CORES { cores - DRIVING_CORES } else { cores };
    ThreadPoolBuilder::new().num_threads(workers).build().expect("threads can be started")
});

/// The results of `jobs` in their order, with a few more under way than there are workers.
pub fn prefetched<T: Send + 'static>(
    jobs: impl Iterator<Item = impl FnOnce() -> T + Send + 'static>,
) -> impl Iterator<Item = T> {
    let (mut jobs, mut started) = (jobs.fuse(), VecDeque::new());
    std::iter::from_fn(move || {
        for job in jobs.by_ref().take(WORKERS.current_num_threads() * 3 / 2 + 1 - started.len()) {
            let (sender, receiver) = sync_channel(1);
            // Nobody waits for the last few when a run ends.
            WORKERS.spawn_fifo(move || drop(sender.send(job())));
            started.push_back(receiver);
        }
        started.pop_front()?.recv().ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_in_order_and_only_a_few_jobs_run_ahead() {
        let started = std::cell::Cell::new(0);
        let jobs = (0..).map(|job: u64| {
            started.set(job + 1);
            move || (0..(job * 7919 % 13) * 10_000).fold(job, |job, _| std::hint::black_box(job))
        });
        assert!(prefetched(jobs).take(100).eq(0..100));
        assert!((101..=100 + 2 * WORKERS.current_num_threads() as u64).contains(&started.get()));
    }
}
