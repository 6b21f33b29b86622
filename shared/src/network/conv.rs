//! The layer on burn. Tensors are `[images, height, width, channels]`.

use std::cell::Cell;

use burn::backend::tensor::FloatTensor;
use burn::backend::{Backend, DispatchKindConversion, DispatchTensor};
use burn::module::{Module, Param};
use burn::tensor::activation::relu;
use burn::tensor::module::conv2d;
use burn::tensor::ops::ConvOptions;
use burn::tensor::{Device, Tensor, TensorData};

use super::{ConvConfig, Layer, cpu};

thread_local! {
    static ONLY_BURNS: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` with burn's own convolution on this thread, in order to time the two side by side.
pub fn with_burns_convolution<T>(work: impl FnOnce() -> T) -> T {
    let before = ONLY_BURNS.replace(true);
    let result = work();
    ONLY_BURNS.set(before);
    result
}

impl ConvConfig {
    /// A layer of this shape whose weights are all zero.
    pub fn init(self, device: &Device) -> Conv2d {
        Conv2d {
            weight: Param::from_tensor(Tensor::zeros(self.weight_shape(), device)),
            bias: Some(Param::from_tensor(Tensor::zeros([self.outputs], device))),
            config: self,
        }
    }
}

/// A convolution.
#[derive(Module, Debug)]
pub struct Conv2d {
    /// `[height × width × inputs, outputs]`.
    pub weight: Param<Tensor<2>>,
    /// `[outputs]`. A layer that is followed by a normalisation has none.
    pub bias: Option<Param<Tensor<1>>>,
    #[module(skip)]
    pub(super) config: ConvConfig,
}

impl Conv2d {
    /// Convolves `input`.
    pub fn forward(&self, input: Tensor<4>) -> Tensor<4> {
        self.forward_onto(input, None)
    }

    /// Convolves `input`, adding `skip` before the activation.
    pub fn forward_onto(&self, input: Tensor<4>, skip: Option<Tensor<4>>) -> Tensor<4> {
        let bias = self
            .bias
            .as_ref()
            .map_or_else(|| Tensor::zeros([self.config.outputs], &input.device()), Param::val);
        let operands = Operands { input, weight: self.weight.val(), bias, skip };
        self.fast(&operands).unwrap_or_else(|| self.portable(operands.input, operands.skip))
    }

    /// The output by this crate's own kernels, where they apply.
    fn fast(&self, operands: &Operands) -> Option<Tensor<4>> {
        if ONLY_BURNS.get() {
            return None;
        }
        #[cfg(feature = "gpu")]
        if let Some(output) = super::gpu::convolve(self.config, operands) {
            return Some(output);
        }
        cpu::convolve(self.config, operands)
    }

    /// The layer in burn's own operations: its definition, and what runs on WebGPU.
    pub fn portable(&self, input: Tensor<4>, skip: Option<Tensor<4>>) -> Tensor<4> {
        let ConvConfig { size, padding, stride, inputs, outputs, rectified } = self.config;
        let weight = self.weight.val().reshape([size[0], size[1], inputs, outputs]).permute([3, 2, 0, 1]);
        let options = ConvOptions::new([stride; 2], padding, [1; 2], 1);
        let output = conv2d(input.permute([0, 3, 1, 2]), weight, self.bias.as_ref().map(Param::val), options);
        let output = skip.into_iter().fold(output.permute([0, 2, 3, 1]), Tensor::add);
        if rectified { relu(output) } else { output }
    }
}

impl Layer for Conv2d {
    type Grid = Tensor<4>;

    fn convolve_onto(&self, input: &Tensor<4>, skip: Option<&Tensor<4>>) -> Tensor<4> {
        self.forward_onto(input.clone(), skip.cloned())
    }

    fn add_doubled(coarse: Tensor<4>, fine: Tensor<4>) -> Tensor<4> {
        let [images, height, width, channels] = coarse.dims();
        let twice = |rows: Tensor<2>| Tensor::cat(vec![rows.clone(), rows], 1);
        let widened = twice(coarse.reshape([images * height * width, channels]));
        let full = twice(widened.reshape([images * height, 2 * width * channels]));
        let full = full.reshape([images, 2 * height, 2 * width, channels]);
        let shape = fine.dims();
        fine + if full.dims() == shape { full } else { full.narrow(1, 0, shape[1]).narrow(2, 0, shape[2]) }
    }
}

/// The tensors that a layer works on.
pub(super) struct Operands {
    pub input: Tensor<4>,
    weight: Tensor<2>,
    bias: Tensor<1>,
    skip: Option<Tensor<4>>,
}

/// The input, the weight and the bias; and the skip.
type Primitives<B> = ([FloatTensor<B>; 3], Option<FloatTensor<B>>);

impl Operands {
    /// The tensors as `B` holds them; `None` if they are another backend's.
    pub fn primitives<B: Backend>(&self) -> Option<Primitives<B>>
    where
        DispatchTensor: DispatchKindConversion<B>,
    {
        let input = self.input.clone().try_into_primitive::<B>().ok()?;
        let weight = self.weight.clone().try_into_primitive::<B>().ok()?;
        let bias = self.bias.clone().try_into_primitive::<B>().ok()?;
        let skip = self.skip.clone().map(Tensor::try_into_primitive::<B>).transpose().ok()?;
        Some(([input, weight, bias], skip))
    }
}

#[cfg(feature = "autodiff")]
impl Operands {
    pub fn is_autodiff(&self) -> bool {
        self.input.is_autodiff() || self.weight.is_autodiff()
    }

    pub fn autodiff(&self) -> Self {
        Self {
            input: self.input.clone().autodiff(),
            weight: self.weight.clone().autodiff(),
            bias: self.bias.clone().autodiff(),
            skip: self.skip.clone().map(Tensor::autodiff),
        }
    }
}

/// Scales `tensor` to unit length along its last axis.
pub fn l2_normalize<const D: usize>(tensor: Tensor<D>) -> Tensor<D> {
    let squares = (tensor.clone() * tensor.clone()).sum_dim(D - 1);
    tensor * (squares + 1e-8).sqrt().recip()
}

/// A tensor of `values` on `device`.
pub fn tensor<const D: usize>(values: Vec<f32>, shape: [usize; D], device: &Device) -> Tensor<D> {
    Tensor::from_data(TensorData::new(values, shape), device)
}
