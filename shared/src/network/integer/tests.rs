use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::kernel::{Gathered, Vector, in_tiles};
use super::*;

/// AVX-512 VNNI's kernels in plain arithmetic, so that any machine tests all that surrounds their one instruction.
#[derive(Clone, Copy, Debug)]
pub struct Emulated;

impl Emulated {
    pub(super) fn run<J: Job>(self, outputs: usize, job: J) -> J::Output {
        match outputs {
            _ if outputs.is_multiple_of(48) => job.run::<48, _>(self),
            _ if outputs.is_multiple_of(32) => job.run::<32, _>(self),
            _ => job.run::<16, _>(self),
        }
    }
}

impl<const PANEL: usize> Kernel<PANEL> for Emulated {
    const TAPS: usize = 4;

    fn product(self, left: Gathered, weights: &[[u32; PANEL]], sums: &mut [[i32; PANEL]]) {
        // SAFETY: it takes no special instruction.
        unsafe { in_tiles::<[[u8; 4]; PANEL], 8, 1, PANEL>(left, weights, sums) }
    }
}

impl<const LANES: usize> Vector for [[u8; 4]; LANES] {
    unsafe fn splat(word: u32) -> Self {
        [word.to_le_bytes(); LANES]
    }

    unsafe fn add_dot(self, inputs: Self, weights: Self) -> Self {
        std::array::from_fn(|lane| {
            let product =
                |tap: usize| i32::from(inputs[lane][tap]) * i32::from(weights[lane][tap].cast_signed());
            (i32::from_le_bytes(self[lane]) + (0..4).map(product).sum::<i32>()).to_le_bytes()
        })
    }
}

/// The convolution by its definition, of inputs that need no rounding.
fn defined(config: ConvConfig, weight: &[i8], input: &Grid) -> Vec<f32> {
    let [_, down, across, outputs] = config.output_shape([1, input.height, input.width, 0]);
    let value = |index: usize| {
        let (pixel, output) = (index / outputs, index % outputs);
        let product = |(tap, weights): (usize, &[i8])| {
            let (place, channel) = (tap / config.inputs, tap % config.inputs);
            let y =
                (pixel / across * config.stride + place / config.size[1]).checked_sub(config.padding[0])?;
            let x =
                (pixel % across * config.stride + place % config.size[1]).checked_sub(config.padding[1])?;
            (x < input.width && y < input.height)
                .then(|| input.pixel(y * input.width + x)[channel] as i32 * i32::from(weights[output]))
        };
        let sum = weight.chunks(outputs).enumerate().filter_map(product).sum::<i32>() as f32 + 0.5;
        if config.rectified { sum.max(0.0) } else { sum }
    };
    (0..down * across * outputs).map(value).collect()
}

fn check(config: ConvConfig, [width, height]: [usize; 2], lowest: i32, mut byte: impl FnMut() -> u8) {
    let weight: Vec<i8> = (0..config.weight_shape().iter().product()).map(|_| byte().cast_signed()).collect();
    let channels =
        if reads_an_image(config) { config.inputs } else { config.inputs.next_multiple_of(grid::VECTOR) };
    let mut level = |at| if at % channels < config.inputs { lowest + i32::from(byte().min(254)) } else { 0 };
    let mut values: Vec<f32> = (0..width * height * channels).map(|at| level(at) as f32).collect();
    // With both extremes there, one level is one unit.
    (values[0], values[channels]) = (lowest as f32, lowest as f32 + 254.0);
    let input = Grid { width, height, channels, values };
    let expected = defined(config, &weight, &input);
    for processor in Processor::available() {
        let per_output = [1.0, 0.5].map(|value| vec![value; config.outputs]);
        let output = IntegerConv::new(processor, config, &weight, per_output).convolve(&input);
        let found: Vec<f32> = output.pixels().flat_map(|pixel| &pixel[..config.outputs]).copied().collect();
        assert!(found == expected, "{processor:?} differs for {config:?} on {width} × {height}");
    }
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_kernel_gives_exactly_the_convolution(
        (side, stride) in prop::sample::select(&[(3, 1), (3, 1), (3, 2), (1, 1), (7, 4), (5, 2)][..]),
        inputs in prop::sample::select(&[1, 3, 7, 16, 48][..]),
        outputs in prop::sample::select(&[2, 16, 32, 41, 96][..]),
        size in [2..15usize, 1..15usize],
        (rectified, lowest, mut state) in (any::<bool>(), -254..=0, any::<u64>()),
    ) {
        let config = ConvConfig { rectified, ..ConvConfig::rectified(side, stride, inputs, outputs) };
        check(config, size, lowest, || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 56) as u8
        });
    }
}

#[test]
fn the_largest_sums_of_the_widest_layer_do_not_overflow() {
    for (lowest, byte) in [(0, 255), (-254, 0), (0, 128), (-127, 127)] {
        let (config, mut weights) = (ConvConfig::linear(3, 384, 16), 9 * 384 * 16);
        check(config, [4, 3], lowest, || {
            weights -= 1;
            if weights >= 0 { 128 } else { byte }
        });
    }
}

#[test]
fn a_skip_is_added_before_the_activation() {
    let config = ConvConfig::rectified(5, 1, 1, 16);
    let layer = IntegerConv::new(Processor::best(), config, &[-1; 25 * 16], [vec![1.0; 16], vec![0.0; 16]]);
    let input = Grid { width: 2, height: 1, channels: 1, values: vec![254.0, 0.0] };
    let skip = Grid { width: 2, height: 1, channels: 16, values: [[5.0; 16], [258.0; 16]].concat() };
    assert_eq!(layer.convolve_onto(&input, Some(&skip)).values, [[0.0; 16], [4.0; 16]].concat());
}
