//! The kernel for WebAssembly: the dot product of 16-bit pairs. Relaxed SIMD's dot product of bytes is
//! exact only if one side has seven bits, and both have eight.

use std::arch::wasm32::*;

use super::kernel::{Gathered, Kernel, Vector, in_tiles};

#[derive(Clone, Copy)]
pub struct Simd128;

impl Kernel<8> for Simd128 {
    const TAPS: usize = 2;

    /// It is kept apart because a browser optimises a small function sooner, and only between calls.
    /// A larger tile makes V8 run out of registers.
    #[inline(never)]
    fn product(self, left: Gathered, weights: &[[u32; 8]], sums: &mut [[i32; 8]]) {
        // SAFETY: a module that uses SIMD does not load without it.
        unsafe { in_tiles::<v128, 4, 2, 8>(left, weights, sums) }
    }
}

impl Vector for v128 {
    #[inline(always)]
    unsafe fn splat(word: u32) -> Self {
        u32x4_splat(word)
    }

    #[inline(always)]
    unsafe fn add_dot(self, inputs: Self, weights: Self) -> Self {
        i32x4_add(self, i32x4_dot_i16x8(inputs, weights))
    }
}
