//! The `ridgeprint` command.

#[macro_use(eprintln)]
extern crate ridgeprint_files;

mod commands;
mod pair_list;
mod store;

use std::process::ExitCode;

use clap::Parser;

/// Layers allocate megabytes at a time, which the system allocator hands back and faults in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // burn loads an optimiser's state onto its default device, which would otherwise be a GPU.
    // SAFETY: no other thread exists yet.
    unsafe { std::env::set_var("BURN_DEVICE", "flex") };
    // glibc reserves 64 MB of addresses for each thread, which a large image needs under `ulimit -v`.
    // SAFETY: the same.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1)
    };
    run().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(commands::EXIT_ERROR)
    })
}

fn run() -> anyhow::Result<ExitCode> {
    let cli = commands::Cli::parse();
    #[cfg(unix)]
    if !cli.handles_signals() {
        ridgeprint_files::finish_writes_before_signals()?;
    }
    cli.run()
}
