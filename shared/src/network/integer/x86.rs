//! Kernels for x86-64. VNNI multiplies bytes exactly. AVX2's byte product saturates, so it takes pairs.

use std::arch::x86_64::*;

use super::Job;
use super::kernel::{Gathered, Kernel, Vector, in_tiles};

/// An extension that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Extension(Name);

#[derive(Clone, Copy, Debug)]
enum Name {
    Avx512Vnni,
    AvxVnni,
    Avx2,
}

impl Extension {
    /// The fastest first.
    pub fn detected() -> impl Iterator<Item = Self> {
        let avx512 = is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vl");
        let found = [
            (Name::Avx512Vnni, avx512 && is_x86_feature_detected!("avx512vnni")),
            (Name::AvxVnni, is_x86_feature_detected!("avxvnni")),
            (Name::Avx2, is_x86_feature_detected!("avx2")),
        ];
        found.into_iter().filter_map(|(name, has)| has.then_some(Self(name)))
    }

    pub(super) fn run<J: Job>(self, outputs: usize, job: J) -> J::Output {
        // SAFETY: only `detected` makes an `Extension`.
        unsafe {
            match self.0 {
                Name::Avx512Vnni if outputs.is_multiple_of(48) => Avx512By48::run(job),
                Name::Avx512Vnni if outputs.is_multiple_of(32) => Avx512By32::run(job),
                Name::Avx512Vnni => Avx512By16::run(job),
                Name::AvxVnni => AvxVnni::run(job),
                Name::Avx2 => Avx2::run(job),
            }
        }
    }
}

/// Declares a kernel. It is private, and made only by its `run`, which needs its features.
macro_rules! kernel {
    ($name:ident, $features:literal, $taps:literal taps, $rows:literal by $vectors:literal $vector:ty = $panel:literal) => {
        #[derive(Clone, Copy)]
        struct $name;

        impl $name {
            #[target_feature(enable = $features)]
            fn run<J: Job>(job: J) -> J::Output {
                job.run::<$panel, _>(Self)
            }

            #[target_feature(enable = $features)]
            #[inline(never)]
            fn in_tiles(left: Gathered, weights: &[[u32; $panel]], sums: &mut [[i32; $panel]]) {
                // SAFETY: this function has the features.
                unsafe { in_tiles::<$vector, $rows, $vectors, $panel>(left, weights, sums) }
            }
        }

        impl Kernel<$panel> for $name {
            const TAPS: usize = $taps;

            #[inline(always)]
            fn product(self, left: Gathered, weights: &[[u32; $panel]], sums: &mut [[i32; $panel]]) {
                // SAFETY: `self` proves that the processor has the features.
                unsafe { Self::in_tiles(left, weights, sums) }
            }
        }
    };
}

kernel!(Avx512By48, "avx512bw,avx512vl,avx512vnni", 4 taps, 8 by 3 __m512i = 48);
kernel!(Avx512By32, "avx512bw,avx512vl,avx512vnni", 4 taps, 8 by 2 __m512i = 32);
kernel!(Avx512By16, "avx512bw,avx512vl,avx512vnni", 4 taps, 8 by 1 __m512i = 16);
kernel!(AvxVnni, "avxvnni", 4 taps, 6 by 2 Bytes = 16);
kernel!(Avx2, "avx2", 2 taps, 6 by 2 __m256i = 16);

impl Vector for __m512i {
    #[inline(always)]
    unsafe fn splat(word: u32) -> Self {
        unsafe { _mm512_set1_epi32(word.cast_signed()) }
    }

    #[inline(always)]
    unsafe fn add_dot(self, inputs: Self, weights: Self) -> Self {
        unsafe { _mm512_dpbusd_epi32(self, inputs, weights) }
    }
}

impl Vector for __m256i {
    #[inline(always)]
    unsafe fn splat(word: u32) -> Self {
        unsafe { _mm256_set1_epi32(word.cast_signed()) }
    }

    #[inline(always)]
    unsafe fn add_dot(self, inputs: Self, weights: Self) -> Self {
        unsafe { _mm256_add_epi32(self, _mm256_madd_epi16(inputs, weights)) }
    }
}

/// The same register, with four taps to a lane.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Bytes(__m256i);

impl Vector for Bytes {
    #[inline(always)]
    unsafe fn splat(word: u32) -> Self {
        Self(unsafe { __m256i::splat(word) })
    }

    #[inline(always)]
    unsafe fn add_dot(self, inputs: Self, weights: Self) -> Self {
        Self(unsafe { _mm256_dpbusd_avx_epi32(self.0, inputs.0, weights.0) })
    }
}
