//! The matrix product beneath every layer, and the choice of instructions for it.
//!
//! Operands are read in words of 32 bits, each holding neighbouring taps: four bytes where a processor
//! multiplies those exactly, and otherwise two 16-bit integers.

use super::Job;

/// Every kernel's tile has a number of rows that divides this.
pub const BLOCK_ROWS: usize = 24;

/// The left operand, read in place: its word `(i, k)` starts at byte `rows[i] + columns[k]`.
#[derive(Clone, Copy)]
pub struct Gathered<'a> {
    start: *const u8,
    rows: &'a [u32],
    columns: &'a [u32],
}

impl<'a> Gathered<'a> {
    /// `rows` must fill whole blocks, and `columns` must rise.
    #[inline(always)]
    pub fn new<T: Copy + Into<i16>>(values: &'a [T], rows: &'a [u32], columns: &'a [u32]) -> Self {
        let last =
            rows.iter().max().zip(columns.last()).map(|(&row, &column)| row as usize + column as usize);
        assert!(last.is_some_and(|last| last + 4 <= size_of_val(values)));
        assert!(rows.len().is_multiple_of(BLOCK_ROWS) && columns.is_sorted());
        Self { start: values.as_ptr().cast(), rows, columns }
    }
}

/// A proof that the processor has some instructions.
pub trait Kernel<const PANEL: usize>: Copy {
    /// Taps in a word.
    const TAPS: usize;
    /// With four taps, what is added to a level from 0 to 255 to give the byte that is multiplied.
    const OFFSET: i32 = 0;

    /// Each row of `left` times `weights`, which have a word for each of its columns and each output.
    fn product(self, left: Gathered, weights: &[[u32; PANEL]], sums: &mut [[i32; PANEL]]);
}

/// A register of 32-bit lanes, which any bits are valid for.
pub trait Vector: Copy {
    /// # Safety
    /// The processor must have this register's instructions, here and below.
    unsafe fn splat(word: u32) -> Self;

    /// Adds to each lane the dot product of its taps in `inputs` and in `weights`.
    unsafe fn add_dot(self, inputs: Self, weights: Self) -> Self;
}

/// [`Kernel::product`], in tiles whose sums stay in `ROWS × VECTORS` registers.
///
/// # Safety
/// The processor must have `V`'s instructions.
#[inline(always)]
pub unsafe fn in_tiles<V: Vector, const ROWS: usize, const VECTORS: usize, const PANEL: usize>(
    left: Gathered,
    weights: &[[u32; PANEL]],
    sums: &mut [[i32; PANEL]],
) {
    const { assert!(size_of::<[V; VECTORS]>() == size_of::<[u32; PANEL]>() && BLOCK_ROWS.is_multiple_of(ROWS)) };
    for (rows, sums) in left.rows.as_chunks::<ROWS>().0.iter().zip(sums.as_chunks_mut::<ROWS>().0) {
        // SAFETY: `Gathered::new` checked the last word of `left`, and a panel is as large as its vectors.
        unsafe {
            let rows = rows.map(|row| left.start.add(row as usize));
            let mut tile = [[V::splat(0); VECTORS]; ROWS];
            for (&column, weights) in left.columns.iter().zip(weights) {
                let weights = weights.as_ptr().cast::<[V; VECTORS]>().read_unaligned();
                for row in 0..ROWS {
                    let inputs = V::splat(rows[row].add(column as usize).cast::<u32>().read_unaligned());
                    for vector in 0..VECTORS {
                        tile[row][vector] = tile[row][vector].add_dot(inputs, weights[vector]);
                    }
                }
            }
            sums.as_mut_ptr().cast::<[[V; VECTORS]; ROWS]>().write_unaligned(tile);
        }
    }
}

/// The kernel of any processor.
#[cfg(not(target_arch = "wasm32"))]
#[derive(Clone, Copy, Debug)]
pub struct Portable;

#[cfg(not(target_arch = "wasm32"))]
impl Kernel<16> for Portable {
    const TAPS: usize = 2;

    fn product(self, left: Gathered, weights: &[[u32; 16]], sums: &mut [[i32; 16]]) {
        // SAFETY: it takes no special instruction.
        unsafe { in_tiles::<[u32; 16], 1, 1, 16>(left, weights, sums) }
    }
}

impl Vector for [u32; 16] {
    #[inline(always)]
    unsafe fn splat(word: u32) -> Self {
        [word; 16]
    }

    #[inline(always)]
    unsafe fn add_dot(self, inputs: Self, weights: Self) -> Self {
        std::array::from_fn(|lane| {
            let tap = |shift| {
                i32::from((inputs[lane] >> shift) as i16) * i32::from((weights[lane] >> shift) as i16)
            };
            self[lane].wrapping_add_signed(tap(0) + tap(16))
        })
    }
}

/// The instructions that a layer runs on.
#[derive(Clone, Copy, Debug)]
pub enum Processor {
    #[cfg(not(target_arch = "wasm32"))]
    Portable,
    #[cfg(target_arch = "x86_64")]
    X86(super::x86::Extension),
    #[cfg(target_arch = "aarch64")]
    Arm(super::arm::DotProduct),
    #[cfg(target_arch = "wasm32")]
    Wasm,
    #[cfg(test)]
    Emulated(super::tests::Emulated),
}

impl Processor {
    /// Those that this machine has, the fastest first.
    pub fn available() -> Vec<Self> {
        let mut all = Vec::new();
        #[cfg(target_arch = "x86_64")]
        all.extend(super::x86::Extension::detected().map(Self::X86));
        #[cfg(target_arch = "aarch64")]
        all.extend(super::arm::DotProduct::detected().map(Self::Arm));
        #[cfg(target_arch = "wasm32")]
        all.extend([Self::Wasm]);
        #[cfg(not(target_arch = "wasm32"))]
        all.extend([Self::Portable]);
        #[cfg(test)]
        all.extend([Self::Emulated(super::tests::Emulated)]);
        all
    }

    pub fn best() -> Self {
        Self::available()[0]
    }

    /// Runs `job` with the kernel that suits a layer of so many `outputs`.
    #[cfg_attr(not(any(target_arch = "x86_64", test)), expect(unused_variables))]
    pub(super) fn run<J: Job>(self, outputs: usize, job: J) -> J::Output {
        match self {
            #[cfg(not(target_arch = "wasm32"))]
            Self::Portable => job.run(Portable),
            #[cfg(target_arch = "x86_64")]
            Self::X86(extension) => extension.run(outputs, job),
            #[cfg(target_arch = "aarch64")]
            Self::Arm(kernel) => job.run(kernel),
            #[cfg(target_arch = "wasm32")]
            Self::Wasm => job.run(super::wasm::Simd128),
            #[cfg(test)]
            Self::Emulated(kernel) => kernel.run(outputs, job),
        }
    }
}
