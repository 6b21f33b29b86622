//! Register-tiled matrix products over a convolution's patches.
//!
//! A cube finds a tile of [`ROWS`] rows, taking [`DEPTH`] terms of the sum at a time through shared
//! memory. Each of its units keeps 8 × 8 sums in registers.

#![allow(clippy::too_many_arguments, reason = "a kernel's arguments are its bindings")]

use burn_cubecl::cubecl;
use cubecl::prelude::*;

use super::patch::{Patches, Quad, patch_quad, weight_row};

pub const ROWS: usize = 128;
pub const DEPTH: usize = 16;
/// Units down a tile.
const UNITS_DOWN: usize = ROWS / 8;
/// The quads of a tile's rows that shared memory holds.
const STAGED: usize = ROWS * DEPTH / 4;
/// A row that no image has, for the patches past the last.
const NOWHERE: i32 = -1_000_000;

/// How a result's channels are cut into tiles, in quads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Columns {
    pub all: usize,
    pub per_tile: usize,
}

impl Columns {
    /// The widest tiles that waste the least.
    pub fn new(channels: usize) -> Self {
        let all = channels / 4;
        let per_tile = [24, 20, 16, 12, 8].into_iter().min_by_key(|&width| all.next_multiple_of(width));
        Self { all, per_tile: per_tile.unwrap_or(8) }
    }

    pub fn tiles(self) -> usize {
        self.all.div_ceil(self.per_tile)
    }

    pub fn units(self) -> usize {
        self.per_tile / 2 * UNITS_DOWN
    }
}

/// What is done to a sum before it is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Epilogue {
    pub biased: bool,
    pub skipped: bool,
    pub rectified: bool,
}

#[cube]
fn zeros() -> Array<Quad> {
    let mut sums = Array::<Quad>::new(16usize);
    #[unroll]
    for index in 0..16usize {
        sums[index] = Quad::new(0.0f32);
    }
    sums
}

/// Multiplies the patches of `source` by `weight`. There are `down` × `across` in each image.
#[cube(launch_unchecked)]
pub fn convolve<N: Size>(
    source: &[Vector<f32, N>],
    weight: &[Quad],
    bias: &[Quad],
    skip: &[Quad],
    result: &mut [Quad],
    images: i32,
    source_height: i32,
    source_width: i32,
    result_height: i32,
    result_width: i32,
    down: i32,
    across: i32,
    #[comptime] patches: Patches,
    #[comptime] columns: Columns,
    #[comptime] epilogue: Epilogue,
) {
    let (units, half) = comptime!((columns.units(), columns.per_tile / 2));
    let unit = UNIT_POS as usize;
    let first_column = CUBE_POS_Y as usize * columns.per_tile;

    // For each row: its image, its patch's top and left, and its pixel in the result.
    let mut places = Shared::<[Vector<i32, Const<4>>]>::new_slice(ROWS);
    for row in range_stepped(unit, ROWS, units) {
        let patch = (CUBE_POS_X as usize * ROWS + row) as i32;
        let (image, y, x) = (patch / (down * across), patch / across % down, patch % across);
        let mut place = Vector::<i32, Const<4>>::new(NOWHERE);
        if image < images {
            let line = image * result_height + y * patches.down.period + patches.down.phase;
            place.insert(0usize, image);
            place.insert(1usize, y * patches.down.spacing + patches.down.start);
            place.insert(2usize, x * patches.across.spacing + patches.across.start);
            place.insert(3usize, line * result_width + x * patches.across.period + patches.across.phase);
        }
        places[row] = place;
    }

    let mut staged_patches = Shared::<[Quad]>::new_slice(STAGED);
    let mut staged_weight = Shared::<[Quad]>::new_slice(comptime!(DEPTH * columns.per_tile));
    let mut sums = zeros();
    for stage in 0..comptime!((patches.depth as usize).div_ceil(DEPTH)) {
        sync_cube();
        #[unroll]
        for pass in 0..comptime!(STAGED.div_ceil(units)) {
            let index = unit + pass * units;
            if index < STAGED {
                let place = places[index / 4];
                let corner = (place.extract(0usize), place.extract(1usize), place.extract(2usize));
                let at = (stage * DEPTH + unit % 4 * 4) as i32;
                staged_patches[index] =
                    patch_quad::<N>(source, source_height, source_width, corner, at, patches);
            }
        }
        #[unroll]
        for pass in 0..2usize {
            let index = unit + pass * units;
            let at = (stage * DEPTH + index / columns.per_tile) as i32;
            let column = first_column + index % columns.per_tile;
            let mut quad = Quad::new(0.0f32);
            if at < patches.depth && column < columns.all {
                quad = weight[weight_row(at, patches) as usize * columns.all + column];
            }
            staged_weight[index] = quad;
        }
        sync_cube();

        for step in 0..DEPTH / 4 {
            let mut factors = Array::<Quad>::new(8usize);
            #[unroll]
            for index in 0..8usize {
                factors[index] = staged_weight[(step * 8 + index) * half + unit % half];
            }
            #[unroll]
            for row in 0..8usize {
                let values = staged_patches[(unit / half + row * UNITS_DOWN) * 4 + step];
                #[unroll]
                for index in 0..8usize {
                    let (value, sum) = (values.extract(comptime!(index / 2)), comptime!(row * 2 + index % 2));
                    sums[sum] = fma(Quad::new(value), factors[index], sums[sum]);
                }
            }
        }
    }

    sync_cube();
    #[unroll]
    for index in 0..16usize {
        let pixel = places[unit / half + comptime!(index / 2 * UNITS_DOWN)].extract(3usize);
        let column = first_column + unit % half + comptime!(index % 2 * half);
        if pixel >= 0 && column < columns.all {
            let at = pixel as usize * columns.all + column;
            let mut sum = sums[index];
            if epilogue.biased {
                sum += bias[column];
            }
            if epilogue.skipped {
                sum += skip[at];
            }
            if epilogue.rectified {
                sum = max(sum, Quad::new(0.0f32));
            }
            result[at] = sum;
        }
    }
}

/// Sums patch × `upstream` over each `chunk` of the pixels (split-K), into a matrix for each chunk.
/// Its last row is that of a value which is always 1: the bias's gradient.
///
/// Sizes are constants here because each pixel is found by division, and training has few sizes.
#[cube(launch_unchecked)]
pub fn correlate<N: Size>(
    input: &[Vector<f32, N>],
    upstream: &[Quad],
    partial_sums: &mut [Quad],
    pixels: u32,
    chunk: u32,
    #[comptime] input_size: (i32, i32),
    #[comptime] output_size: (i32, i32),
    #[comptime] patches: Patches,
    #[comptime] columns: Columns,
) {
    let (units, half) = comptime!((columns.units(), columns.per_tile / 2));
    let (height, width) = comptime!(input_size);
    let (down, across) = comptime!(output_size);
    let bias_row = comptime!((patches.depth as usize).next_multiple_of(4));
    let unit = UNIT_POS as usize;
    let (first_row, first_column) = (CUBE_POS_X as usize * ROWS, CUBE_POS_Y as usize * columns.per_tile);
    let first_pixel = (CUBE_POS_Z * chunk) as usize;
    let end = min(CUBE_POS_Z * chunk + chunk, pixels) as usize;

    let mut staged_patches = Shared::<[Quad]>::new_slice(STAGED);
    let mut staged_upstream = Shared::<[Quad]>::new_slice(comptime!(DEPTH * columns.per_tile));
    let mut sums = zeros();
    for start in range_stepped(first_pixel, end, DEPTH) {
        sync_cube();
        #[unroll]
        for pass in 0..comptime!(STAGED.div_ceil(units)) {
            let index = unit + pass * units;
            let (pixel, at) = (start + index / (ROWS / 4), first_row + unit % (ROWS / 4) * 4);
            if index < STAGED {
                let mut quad = Quad::new(0.0f32);
                if at == bias_row {
                    quad.insert(0usize, 1.0f32);
                } else if pixel < end {
                    let pixel = pixel as i32;
                    let top = pixel / across % down * patches.down.spacing + patches.down.start;
                    let left = pixel % across * patches.across.spacing + patches.across.start;
                    let corner = (pixel / comptime!(down * across), top, left);
                    quad = patch_quad::<N>(input, height, width, corner, at as i32, patches);
                }
                staged_patches[index] = quad;
            }
        }
        #[unroll]
        for pass in 0..2usize {
            let index = unit + pass * units;
            let (pixel, column) = (start + index / columns.per_tile, first_column + index % columns.per_tile);
            let mut quad = Quad::new(0.0f32);
            if pixel < end && column < columns.all {
                quad = upstream[pixel * columns.all + column];
            }
            staged_upstream[index] = quad;
        }
        sync_cube();

        for step in 0..DEPTH {
            let left = staged_upstream[step * columns.per_tile + unit % half];
            let right = staged_upstream[step * columns.per_tile + unit % half + half];
            #[unroll]
            for part in 0..2usize {
                let values = staged_patches[step * (ROWS / 4) + unit / half + part * UNITS_DOWN];
                #[unroll]
                for lane in 0..4usize {
                    let (value, sum) = (Quad::new(values.extract(lane)), comptime!(part * 8 + lane * 2));
                    sums[sum] = fma(value, left, sums[sum]);
                    sums[comptime!(sum + 1)] = fma(value, right, sums[comptime!(sum + 1)]);
                }
            }
        }
    }

    #[unroll]
    for index in 0..16usize {
        let row = first_row + unit / half * 4 + comptime!(index / 8 * (ROWS / 2) + index / 2 % 4);
        let column = first_column + unit % half + comptime!(index % 2 * half);
        if row <= bias_row && column < columns.all {
            let row = CUBE_POS_Z as usize * comptime!(bias_row + 1) + row;
            partial_sums[row * columns.all + column] = sums[index];
        }
    }
}
