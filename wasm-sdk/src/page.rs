//! Comparison for a second instance of the module, on the page's own thread.
//!
//! That instance runs without the generated bindings, which differ between the two builds. So these
//! functions pass only numbers, and call nothing in JavaScript. `js/page-comparer.ts` is their caller.

use std::cell::RefCell;

use ridgeprint::{Comparer, Comparison, Template, Threshold};

/// The buffers that the page and this instance share.
#[derive(Default)]
struct Scratch {
    comparer: Option<Comparer>,
    inbox: Vec<u8>,
    /// Whether they match, the score, and the cosine.
    result: [f32; 3],
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// Where to write the `len` bytes that the next call reads.
#[unsafe(no_mangle)]
extern "C" fn page_inbox(len: usize) -> *mut u8 {
    SCRATCH.with_borrow_mut(|scratch| {
        scratch.inbox.resize(len, 0);
        scratch.inbox.as_mut_ptr()
    })
}

/// Reads what [`Engine::comparer`](crate::engine::Engine::comparer) gave.
#[unsafe(no_mangle)]
extern "C" fn page_load() {
    SCRATCH.with_borrow_mut(|scratch| scratch.comparer = serde_json::from_slice(&scratch.inbox).ok());
}

/// Reads two templates, and gives the address of the result; null if there is none.
#[unsafe(no_mangle)]
extern "C" fn page_compare(has_threshold: bool, threshold: f32) -> *const f32 {
    SCRATCH.with_borrow_mut(|scratch| {
        let comparison =
            crate::or_default(has_threshold.then_some(threshold)).ok().and_then(|at| scratch.compare(at));
        let Some(Comparison { is_match, score, cosine }) = comparison else { return std::ptr::null() };
        scratch.result = [is_match.into(), score, cosine];
        scratch.result.as_ptr()
    })
}

impl Scratch {
    fn compare(&self, threshold: Threshold) -> Option<Comparison> {
        let [a, b] = Template::all_from_bytes(&self.inbox).ok()?.try_into().ok()?;
        self.comparer.as_ref()?.compare(&a, &b, threshold).ok()
    }
}
