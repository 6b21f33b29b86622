//! The paper's optimiser.

use anyhow::Result;
use burn::module::{Module, ParamGroup};
use burn::optim::decay::WeightDecayConfig;
use burn::optim::lr_scheduler::module_lr_scheduler::ModuleLrScheduler;
use burn::optim::{ModuleOptimizer, MultiGradientsParams, RmsPropConfig};
use burn::tensor::{Bytes, Device};
use ridgeprint::network::paper::Network;

use crate::training::optimiser::{Optimiser, StepGradients};

const LOCALISER_RATE: f64 = 0.035;
const WEIGHT_DECAY: f32 = 4e-5;

pub struct RmsProp(ModuleOptimizer);

impl Default for RmsProp {
    fn default() -> Self {
        let decay = Some(WeightDecayConfig::new(WEIGHT_DECAY));
        Self(RmsPropConfig::new().with_alpha(0.9).with_momentum(0.0).with_weight_decay(decay).init())
    }
}

impl Optimiser<Network> for RmsProp {
    fn update(&mut self, network: Network, grads: StepGradients, _: u64, rate: f64) -> Network {
        let localiser = ParamGroup::from_predicate("localiser");
        let rates = ModuleLrScheduler::new(rate).with_group(localiser, rate * LOCALISER_RATE).step();
        let first_device = grads[0].1.clone();
        // burn sums each parameter's gradients on one of the devices, and updates it there.
        self.0
            .step_multi(rates, network, MultiGradientsParams { grads })
            .fork(&first_device.autodiff())
            .valid()
    }

    fn save(&self) -> Result<Vec<u8>> {
        Ok(self.0.into_bytes()?.to_vec())
    }

    fn restore(&mut self, saved: Vec<u8>, _: &Device) -> Result<()> {
        self.0 = Self::default().0.from_bytes(Bytes::from_bytes_vec(saved))?;
        Ok(())
    }
}
