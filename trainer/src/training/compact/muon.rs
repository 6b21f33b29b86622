//! Muon for the weights, whose even updates stand in for normalisation layers, and Adam for the biases.
//!
//! burn's optimisers take one parameter at a time, which on a GPU is two thousand small kernels and
//! most of a step. Here weights of about one width are stacked, and orthogonalised together.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use burn::module::{Module, ModuleMapper, ModuleVisitor, Param, ParamId};
use burn::tensor::{Device, Tensor};
use ridgeprint::network::tensor;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::training::optimiser::{Optimiser, StepGradients};

const MOMENTUM: f32 = 0.95;
const WEIGHT_DECAY: f64 = 0.1;
/// Of the quintic Newton-Schulz iteration, which takes every singular value to about 1.
const COEFFICIENTS: [f32; 3] = [3.4445, -4.775, 2.0315];
const ITERATIONS: usize = 5;
/// The root mean square of a weight's update, which is about that of Adam's.
const UPDATE_RMS: f32 = 0.2;
const ADAM_DECAYS: [f32; 2] = [0.9, 0.99];
/// Weights whose shorter sides round up to the same multiple of this are stacked.
const STACK_STEP: usize = 64;

/// Running averages of the gradients, by name.
#[derive(Default)]
pub struct Muon(BTreeMap<String, Tensor<3>>);

/// A value for each parameter. A bias's is one row.
type ByParameter = Vec<(ParamId, Tensor<2>)>;

impl Muon {
    /// Adds `latest` to the sum of that name, whose earlier terms fade by `decay`.
    fn accumulate(&mut self, name: String, latest: Tensor<3>, decay: f32) -> Tensor<3> {
        let sum = self.0.remove(&name).map_or(latest.clone(), |earlier| earlier * decay + latest);
        self.0.insert(name, sum.clone());
        sum
    }

    fn weight_updates(&mut self, gradients: &[(ParamId, Tensor<2>)], rate: f32) -> ByParameter {
        let is_tall = |gradient: &Tensor<2>| gradient.dims()[0] > gradient.dims()[1];
        let wide = |matrix: Tensor<2>, tall: bool| if tall { matrix.transpose() } else { matrix };
        let matrices: Vec<_> =
            gradients.iter().map(|(_, gradient)| wide(gradient.clone(), is_tall(gradient))).collect();
        let [rows, columns] =
            [0, 1].map(|axis| matrices.iter().map(|matrix| matrix.dims()[axis]).max().unwrap_or(0));
        let device = matrices[0].device();
        let place =
            |index: usize| [index..index + 1, 0..matrices[index].dims()[0], 0..matrices[index].dims()[1]];
        // Rows and columns of zeros stay zero, and change nothing else.
        let stack = matrices
            .iter()
            .enumerate()
            .fold(Tensor::zeros([matrices.len(), rows, columns], &device), |stack, (index, matrix)| {
                stack.slice_assign(place(index), matrix.clone().unsqueeze())
            });
        let nesterov =
            self.accumulate(format!("momentum {rows}"), stack.clone(), MOMENTUM) * MOMENTUM + stack;
        let scales = matrices.iter().map(|matrix| rate * UPDATE_RMS * (matrix.dims()[1] as f32).sqrt());
        let updates = orthogonalised(nesterov) * tensor(scales.collect(), [matrices.len(), 1, 1], &device);
        let update = |(index, (id, gradient)): (usize, &(ParamId, Tensor<2>))| {
            (*id, wide(updates.clone().slice(place(index)).squeeze_dim(0), is_tall(gradient)))
        };
        gradients.iter().enumerate().map(update).collect()
    }

    fn bias_updates(&mut self, gradients: &[(ParamId, Tensor<2>)], step: u64, rate: f32) -> ByParameter {
        let joined =
            Tensor::cat(gradients.iter().map(|(_, gradient)| gradient.clone()).collect(), 1).unsqueeze();
        let mut mean = |name: &str, latest, decay: f32| {
            self.accumulate(name.to_owned(), latest, decay)
                * ((1.0 - decay) / (1.0 - decay.powf(step as f32 + 1.0)))
        };
        let (first, second) =
            (mean("mean", joined.clone(), ADAM_DECAYS[0]), mean("square", joined.square(), ADAM_DECAYS[1]));
        let updates = (first * rate / (second.sqrt() + 1e-6)).squeeze_dim(0);
        let lens = gradients.iter().map(|(_, gradient)| gradient.dims()[1]).collect();
        gradients.iter().map(|(id, _)| *id).zip(updates.split_with_sizes(lens, 1)).collect()
    }
}

/// The nearest matrix with orthogonal rows to each of a stack, roughly.
fn orthogonalised(stack: Tensor<3>) -> Tensor<3> {
    let ([a, b, c], identity) =
        (COEFFICIENTS, Tensor::<2>::eye(stack.dims()[1], &stack.device()).unsqueeze::<3>());
    let (a, b) = (identity.clone() * a, identity * b);
    let norms = stack.clone().square().sum_dim(1).sum_dim(2).sqrt() + 1e-12;
    (0..ITERATIONS).fold(stack / norms, |stack, _| {
        let gram = stack.clone().matmul(stack.clone().transpose());
        (gram.clone().matmul(gram * c + b.clone()) + a.clone()).matmul(stack)
    })
}

impl<N: Module> Optimiser<N> for Muon {
    fn update(&mut self, network: N, gradients: StepGradients, step: u64, rate: f64) -> N {
        let network = network.valid();
        let mut summed = Summed { gradients, weights: BTreeMap::new(), biases: Vec::new() };
        network.visit(&mut summed);
        let mut updates: HashMap<_, _> =
            self.bias_updates(&summed.biases, step, rate as f32).into_iter().collect();
        for stack in summed.weights.values() {
            updates.extend(self.weight_updates(stack, rate as f32));
        }
        network.map(&mut Updater { updates, kept: 1.0 - rate * WEIGHT_DECAY })
    }

    fn save(&self) -> Result<Vec<u8>> {
        let data: Vec<_> = self.0.iter().map(|(name, sum)| (name, sum.dims(), sum.to_data())).collect();
        let views = data.iter().map(|(name, shape, data)| {
            Ok((name, TensorView::new(Dtype::F32, shape.into(), data.as_bytes())?))
        });
        Ok(safetensors::serialize(views.collect::<Result<Vec<_>>>()?, None)?)
    }

    fn restore(&mut self, saved: Vec<u8>, device: &Device) -> Result<()> {
        for (name, view) in SafeTensors::deserialize(&saved)?.iter() {
            let values = view.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
            self.0.insert(name.to_owned(), tensor(values.collect(), view.shape().try_into()?, device));
        }
        Ok(())
    }
}

/// Adds up each parameter's gradients on the parameter's own device.
struct Summed {
    gradients: StepGradients,
    /// By their stack.
    weights: BTreeMap<usize, ByParameter>,
    biases: ByParameter,
}

impl ModuleVisitor for Summed {
    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        let parts = self.gradients.iter_mut().filter_map(|(gradients, _)| gradients.remove::<D>(param.id));
        let Some(sum) = parts.map(|part| part.to_device(&param.device())).reduce(Tensor::add) else { return };
        match param.dims()[..] {
            [taps, outputs] => {
                let stack = self.weights.entry(taps.min(outputs).div_ceil(STACK_STEP)).or_default();
                stack.push((param.id, sum.reshape([taps, outputs])));
            }
            _ => self.biases.push((param.id, sum.reshape([1, -1]))),
        }
    }
}

struct Updater {
    updates: HashMap<ParamId, Tensor<2>>,
    /// The share of a weight that decay leaves.
    kept: f64,
}

impl ModuleMapper for Updater {
    fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        let Some(update) = self.updates.remove(&param.id) else { return param };
        let decayed = if D == 1 { param.val() } else { param.val() * self.kept };
        let mut updated = Param::from_tensor(decayed - update.reshape(param.dims()));
        updated.id = param.id;
        updated
    }
}

#[cfg(test)]
mod tests {
    use burn::module::ParamGroup;
    use burn::optim::decay::WeightDecayConfig;
    use burn::optim::{AdamWConfig, AdjustLrFn, GradientsParams, MuonConfig};
    use ridgeprint::network::{Conv2d, ConvConfig, Parameters};

    use super::*;
    use crate::random::Random;

    #[test]
    fn stacked_updates_are_those_of_burns_optimisers_and_survive_a_checkpoint() {
        let (device, mut random) = (Device::flex(), Random::keyed(&[1]));
        let mut values = |len: usize| (0..len).map(|_| random.normal(1.0)).collect::<Vec<_>>();
        let layers: Vec<Conv2d> = [(3, 4, 16), (1, 8, 32), (3, 16, 80), (1, 70, 16)]
            .map(|(side, inputs, outputs)| ConvConfig::linear(side, inputs, outputs).init(&device))
            .into();
        let start = layers.with_weights(|_, shape| Some(values(shape.iter().product()))).train();
        let muon = MuonConfig::new()
            .with_adjust_lr_fn(AdjustLrFn::MatchRmsAdamW)
            .with_weight_decay(Some(WeightDecayConfig::new(WEIGHT_DECAY as f32)));
        let adam =
            AdamWConfig::new().with_weight_decay(0.0).with_beta_2(ADAM_DECAYS[1]).with_epsilon(1e-6).init();
        let mut burns = adam.with_group(ParamGroup::from_predicate("weight"), muon.build(), None);

        let (mut ours, mut theirs, mut saved) = (start.clone(), start, None);
        for step in 0..3 {
            let [mut for_ours, mut for_theirs] = [(); 2].map(|()| GradientsParams::new());
            for Conv2d { weight, bias, .. } in &ours {
                let (shape @ [taps, outputs], bias) = (weight.dims(), bias.as_ref().unwrap());
                let (of_weight, of_bias) = (values(taps * outputs), values(outputs));
                for gradients in [&mut for_ours, &mut for_theirs] {
                    gradients.register(weight.id, tensor(of_weight.clone(), shape, &device));
                    gradients.register(bias.id, tensor(of_bias.clone(), [outputs], &device));
                }
            }
            let optimiser: &mut dyn Optimiser<Vec<Conv2d>> = &mut Muon::default();
            saved.into_iter().for_each(|saved| optimiser.restore(saved, &device).unwrap());
            ours = optimiser.update(ours, vec![(for_ours, device.clone())], step, 0.1).train();
            saved = Some(optimiser.save().unwrap());
            theirs = burns.step(0.1, theirs, for_theirs);
        }
        for ((path, ours), theirs) in ours.weights().into_iter().zip(theirs.weights().into_values()) {
            assert!(ours.values.iter().zip(theirs.values).all(|(a, b)| (a - b).abs() < 1e-3), "{path}");
        }
    }
}
