//! Every image decoder, as a module of its own. `js/worker/decoders.ts` makes an instance for each file
//! and then drops it, so nothing here is freed, and a large photo's memory is given back.

use std::cell::Cell;

use ridgeprint_core::Error;

thread_local! {
    static INBOX: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// Where to write a file of `len` bytes.
#[unsafe(no_mangle)]
extern "C" fn inbox(len: usize) -> *mut u8 {
    let mut file = vec![0; len];
    let address = file.as_mut_ptr();
    INBOX.set(file);
    address
}

/// Decodes that file. It gives the address and the length of some bytes, and then the six numbers
/// that `../src/input.rs` reads them by.
#[unsafe(no_mangle)]
extern "C" fn decode() -> *const [usize; 8] {
    let (bytes, [outcome, width, height, channels, across, down]) =
        match ridgeprint_codecs::decode(&INBOX.take()) {
            Ok(raster) => {
                let [across, down] =
                    raster.dpi.map_or([0; 2], |dpi| [dpi.across(), dpi.down()].map(usize::from));
                (raster.samples, [0, raster.width, raster.height, raster.channels, across, down])
            }
            Err(Error::SeveralPages) => (Vec::new(), [1; 6]),
            Err(Error::ImageTooLarge(cause)) => (cause.into(), [2; 6]),
            Err(Error::CorruptImage(cause)) => (cause.into(), [3; 6]),
            Err(other) => (other.to_string().into(), [3; 6]),
        };
    let bytes = bytes.leak();
    Box::into_raw(Box::new([
        bytes.as_ptr().addr(),
        bytes.len(),
        outcome,
        width,
        height,
        channels,
        across,
        down,
    ]))
}
