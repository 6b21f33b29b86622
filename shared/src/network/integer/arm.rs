//! The kernel for 64-bit Arm: NEON's dot product of signed bytes.

use std::arch::aarch64::{uint32x4_t, vdupq_n_u32};
use std::arch::{asm, is_aarch64_feature_detected};

use super::kernel::{Gathered, Kernel, Vector, in_tiles};

#[derive(Clone, Copy, Debug)]
pub struct DotProduct(());

impl DotProduct {
    pub fn detected() -> Option<Self> {
        is_aarch64_feature_detected!("dotprod").then_some(Self(()))
    }

    #[target_feature(enable = "dotprod")]
    fn in_tiles(left: Gathered, weights: &[[u32; 16]], sums: &mut [[i32; 16]]) {
        // SAFETY: this function has the feature.
        unsafe { in_tiles::<uint32x4_t, 6, 4, 16>(left, weights, sums) }
    }
}

impl Kernel<16> for DotProduct {
    const TAPS: usize = 4;
    const OFFSET: i32 = -128;

    fn product(self, left: Gathered, weights: &[[u32; 16]], sums: &mut [[i32; 16]]) {
        // SAFETY: only `detected` makes a `DotProduct`.
        unsafe { Self::in_tiles(left, weights, sums) }
    }
}

/// Its intrinsic is not yet stable.
#[target_feature(enable = "dotprod")]
#[inline]
fn sdot(mut sums: uint32x4_t, inputs: uint32x4_t, weights: uint32x4_t) -> uint32x4_t {
    // SAFETY: it reads and writes only these registers.
    unsafe {
        asm!(
            "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
            inout(vreg) sums, in(vreg) inputs, in(vreg) weights,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}

impl Vector for uint32x4_t {
    #[inline(always)]
    unsafe fn splat(word: u32) -> Self {
        unsafe { vdupq_n_u32(word) }
    }

    #[inline(always)]
    unsafe fn add_dot(self, inputs: Self, weights: Self) -> Self {
        unsafe { sdot(self, inputs, weights) }
    }
}
