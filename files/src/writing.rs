//! Writing a file in one step, and leaving no temporary one behind.

use std::io::Write;
use std::path::Path;
use std::sync::RwLock;

use anyhow::Result;
use npyz::WriterBuilder;

use crate::naming;

/// Shared by each write while its temporary file exists, and taken by a signal that ends the process.
static WRITING: RwLock<()> = RwLock::new(());

/// Replaces the file in one step, so that a crash leaves the old content or the new. Only its
/// owner can read it, since it may hold biometric data.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    naming(path, || {
        let _writing = WRITING.read();
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new("")))?;
        file.write_all(bytes)?;
        file.as_file().sync_data()?;
        file.persist(path)?;
        Ok(())
    })
}

/// The same for a NumPy array.
pub fn write_array<T: npyz::AutoSerialize>(path: &Path, shape: &[usize], values: &[T]) -> Result<()> {
    let (shape, mut bytes) = (shape.iter().map(|&len| len as u64).collect::<Vec<_>>(), Vec::new());
    let mut writer = npyz::WriteOptions::new().default_dtype().shape(&shape).writer(&mut bytes).begin_nd()?;
    writer.extend(values)?;
    writer.finish()?;
    write(path, &bytes)
}

/// From now on Ctrl-C, `kill` and a closed terminal end the process only once the writes under way are done.
#[cfg(unix)]
pub fn finish_writes_before_signals() -> std::io::Result<()> {
    // Under `nohup`, or in a script's background, a signal is ignored and must stay so.
    let is_heeded = |&signal: &i32| {
        // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only reads the old one.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0
                && action.sa_sigaction != libc::SIG_IGN
        }
    };
    let heeded = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP].into_iter().filter(is_heeded);
    let mut signals = signal_hook::iterator::Signals::new(heeded)?;
    std::thread::Builder::new().spawn(move || {
        for signal in signals.forever() {
            let _no_more_writes = WRITING.write();
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    Ok(())
}
