//! A convolution's product in 16-bit integers. WebAssembly has no fused multiply-add, but one of
//! its instructions multiplies and adds pairs of these, which doubles the speed.
//!
//! Both operands keep about three decimal digits, which is more than an 8-bit model's weights have.

use super::convolution::Convolution;
use crate::network::ConvConfig;
use lanes::Sums;

const LARGEST_INPUT: f32 = 4095.0;
/// The most that one output's weights may add up to, so that no sum overflows 32 bits.
const WEIGHT_BUDGET: f32 = 520_000.0;
/// With more taps than this sharing the budget, each weight would be too coarse.
const MOST_TAPS: usize = 1024;
/// For fewer pixels than this, rounding the weights takes longer than it saves.
const FEWEST_PIXELS: usize = 16;
/// A tile's pixels and outputs: its sums take half of an x86 processor's registers.
const ROWS: usize = 4;
const PANEL: usize = 8;

/// For each of four outputs, the weights of two taps.
type Pairs = [u32; 4];

pub fn suits(convolution: &Convolution) -> bool {
    convolution.taps.len() <= MOST_TAPS && convolution.patches.len() >= FEWEST_PIXELS
}

/// A layer's weights, rounded and laid out in the order that they are read.
#[derive(Debug)]
pub struct Rounded {
    /// By panel of outputs, then by pair of taps.
    pairs: Vec<[Pairs; 2]>,
    /// What one unit of each output's weights stands for.
    steps: Vec<f32>,
}

/// The nearest integer's low 16 bits. Unlike a cast, this runs on vectors.
#[inline(always)]
fn round(value: f32) -> u16 {
    (value + 12_582_912.0).to_bits() as u16
}

impl Rounded {
    pub fn new(config: ConvConfig, weight: &[f32]) -> Self {
        let (outputs, run) = (config.outputs, config.size[1] * config.inputs);
        // The taps of a pair are neighbours, so a filter's row of odd length ends in a pair with a zero.
        let zeros = vec![0.0; outputs];
        let rows = weight.chunks_exact(run * outputs).flat_map(|run| run.chunks(2 * outputs));
        let rows: Vec<[&[f32]; 2]> = rows
            .map(|two| [&two[..outputs], if two.len() > outputs { &two[outputs..] } else { &zeros }])
            .collect();

        let (mut totals, mut largest) = (vec![1e-20; outputs], vec![0.0f32; outputs]);
        for row in weight.chunks_exact(outputs) {
            for ((total, largest), value) in totals.iter_mut().zip(&mut largest).zip(row) {
                *total += value.abs();
                *largest = crate::geometry::at_least(value.abs(), *largest);
            }
        }
        let step =
            |(total, largest): (&f32, &f32)| (total / WEIGHT_BUDGET).max(largest / f32::from(i16::MAX));
        let steps: Vec<f32> = totals.iter().zip(&largest).map(step).collect();
        let mut pairs = Vec::with_capacity(rows.len() * outputs / PANEL);
        for (panel, steps) in steps.as_chunks::<PANEL>().0.iter().enumerate() {
            let scales = steps.map(f32::recip);
            pairs.extend(rows.iter().map(|rows| {
                let [first, second] = rows.map(|row| &row.as_chunks::<PANEL>().0[panel]);
                let mut pairs = [[0; 4]; 2];
                for (at, pair) in pairs.as_flattened_mut().iter_mut().enumerate() {
                    *pair = u32::from(round(first[at] * scales[at]))
                        | u32::from(round(second[at] * scales[at])) << 16;
                }
                pairs
            }));
        }
        Self { pairs, steps }
    }

    /// Adds the convolution of one `image` to `output`, and rectifies that if the filter says so.
    pub fn add_product(&self, convolution: &Convolution, image: &[f32], output: &mut [f32]) {
        let largest = f32::from_bits(
            image.iter().fold(1e-20f32.to_bits(), |most, value| most.max(value.abs().to_bits())),
        );
        let (scale, mut padded) = (LARGEST_INPUT / largest, convolution.padded());
        for (to, from) in convolution.interior(&mut padded).zip(image.chunks_exact(convolution.row_lens().0))
        {
            to.iter_mut().zip(from).for_each(|(to, from)| *to = round(from * scale));
        }

        // That zero may lie just past the image.
        padded.push(0);

        let runs = convolution.taps.chunks_exact(convolution.config.size[1] * convolution.config.inputs);
        let taps: Vec<u32> = runs.flat_map(|run| run.iter().step_by(2)).copied().collect();
        let panels = self.pairs.chunks_exact(taps.len()).zip(self.steps.as_chunks::<PANEL>().0);
        for (panel, (pairs, steps)) in panels.enumerate() {
            add_panel(convolution, (&padded, &taps), (pairs, steps.map(|step| step / scale)), panel, output);
        }
    }
}

/// Adds to one `panel` of every pixel's outputs. `taps` says where each pair lies in a patch.
///
/// It is kept apart because a browser optimises a small function sooner, and only between calls.
#[inline(never)]
fn add_panel(
    Convolution { config, patches, .. }: &Convolution,
    (padded, taps): (&[u16], &[u32]),
    (pairs, steps): (&[[Pairs; 2]], [f32; PANEL]),
    panel: usize,
    output: &mut [f32],
) {
    // `tile` reads without bounds checks on the strength of this. Both lists rise.
    let last = |offsets: &[u32]| offsets[offsets.len() - 1] as usize;
    assert!(last(patches) + last(taps) + 2 <= padded.len());
    let floor = if config.rectified { 0.0 } else { f32::NEG_INFINITY };
    for (patches, pixels) in patches.chunks(ROWS).zip(output.chunks_mut(ROWS * config.outputs)) {
        // A short last tile repeats its final row and drops the surplus sums.
        let rows = std::array::from_fn(|row| patches[row.min(patches.len() - 1)]);
        for (sums, pixel) in
            tile(padded, rows, taps, pairs).iter().zip(pixels.chunks_exact_mut(config.outputs))
        {
            let (sums, target) = (sums.map(Sums::values), &mut pixel.as_chunks_mut::<PANEL>().0[panel]);
            for at in 0..PANEL {
                let value = target[at] + sums.as_flattened()[at] as f32 * steps[at];
                target[at] = if value < floor { floor } else { value };
            }
        }
    }
}

#[inline(always)]
fn tile(padded: &[u16], rows: [u32; ROWS], taps: &[u32], pairs: &[[Pairs; 2]]) -> [[Sums; 2]; ROWS] {
    let mut sums = [[Sums::zero(); 2]; ROWS];
    // Unrolled any further, this makes V8 run out of registers.
    for (&tap, weights) in taps.iter().zip(pairs) {
        for (sums, row) in sums.iter_mut().zip(rows) {
            // SAFETY: `add_panel` checked the end of the last row's last pair.
            let inputs =
                unsafe { padded.as_ptr().add(row as usize + tap as usize).cast::<u32>().read_unaligned() };
            *sums = [sums[0].add(inputs, &weights[0]), sums[1].add(inputs, &weights[1])];
        }
    }
    sums
}

#[cfg(target_arch = "wasm32")]
mod lanes {
    use std::arch::wasm32::*;

    #[derive(Clone, Copy)]
    pub struct Sums(v128);

    impl Sums {
        #[inline(always)]
        pub fn zero() -> Self {
            Self(i32x4_splat(0))
        }

        #[inline(always)]
        pub fn add(self, inputs: u32, &[a, b, c, d]: &super::Pairs) -> Self {
            Self(i32x4_add(self.0, i32x4_dot_i16x8(u32x4_splat(inputs), u32x4(a, b, c, d))))
        }

        #[inline(always)]
        pub fn values(self) -> [i32; 4] {
            // SAFETY: both are 16 bytes, and any bits are valid.
            unsafe { std::mem::transmute(self.0) }
        }
    }
}

/// What that instruction does, so that all the rest can be tested on any machine.
#[cfg(not(target_arch = "wasm32"))]
mod lanes {
    #[derive(Clone, Copy)]
    pub struct Sums([i32; 4]);

    impl Sums {
        pub fn zero() -> Self {
            Self([0; 4])
        }

        pub fn add(self, inputs: u32, weights: &super::Pairs) -> Self {
            let product = |weights: u32, shift: u32| {
                i32::from((inputs >> shift) as i16) * i32::from((weights >> shift) as i16)
            };
            Self(std::array::from_fn(|at| {
                self.0[at].strict_add(product(weights[at], 0) + product(weights[at], 16))
            }))
        }

        pub fn values(self) -> [i32; 4] {
            self.0
        }
    }
}

#[cfg(test)]
mod tests {
    use burn::module::Param;
    use burn::tensor::Device;

    use super::*;
    use crate::network::tensor;

    /// The largest difference from burn's convolution, as a share of the largest output.
    fn error(config: ConvConfig, shape: [usize; 4], value: impl Fn(usize) -> f32) -> f32 {
        let (device, convolution) = (Device::flex(), Convolution::new(config, shape));
        let mut layer = config.init(&device);
        let image: Vec<f32> = (0..convolution.input_len()).map(&value).collect();
        let weight: Vec<f32> =
            (0..layer.weight.dims().iter().product()).map(|at| value(7 * at + 3)).collect();
        layer.weight = Param::from_tensor(tensor(weight.clone(), layer.weight.dims(), &device));
        let expected: Vec<f32> =
            layer.portable(tensor(image.clone(), shape, &device), None).into_data().iter().collect();

        let mut output = vec![0.0; expected.len()];
        Rounded::new(config, &weight).add_product(&convolution, &image, &mut output);
        let largest =
            |values: &mut dyn Iterator<Item = f32>| values.map(f32::abs).max_by(f32::total_cmp).unwrap();
        largest(&mut output.iter().zip(&expected).map(|(a, b)| a - b))
            / largest(&mut expected.iter().copied()).max(1e-9)
    }

    #[test]
    fn it_is_burns_convolution_to_three_digits_and_cannot_overflow() {
        let varied = |at: usize| (at as f32 * at as f32 * 0.37).sin() * 3.0;
        for (side, stride, inputs, outputs) in
            [(3, 1, 96, 32), (3, 2, 8, 48), (7, 2, 1, 16), (1, 1, 1024, 16)]
        {
            let config =
                ConvConfig { rectified: stride == 2, ..ConvConfig::rectified(side, stride, inputs, outputs) };
            // Where every value is the same, every sum is as large as it can be.
            for values in [&varied as &dyn Fn(usize) -> f32, &|_| -1e6, &|_| 0.0] {
                let error = error(config, [1, 7, 5, inputs], values);
                assert!(error < 2e-3, "{config:?}: {error}");
            }
        }
    }
}
