//! The `paper` preset: the published teacher and student. `docs/paper.md` sets each part beside
//! its source.
//!
//! Lengths here are pixels at 500 dpi.

mod chain;
mod inception_v3;
mod inception_v4;
mod localiser;
mod map_head;

use burn::module::Module;
use burn::tensor::{Device, Tensor};

pub use super::design::Design;
use super::{Conv2d, ConvConfig, sample};
use crate::template::EMBEDDING_LEN;
use chain::{Builder, Chain, Plan, same, valid};
pub use localiser::{Localiser, Pose};
use map_head::MapHead;
pub use map_head::map_layout;

/// The side of the input.
pub const INPUT_SIDE: usize = 448;
/// The side of the aligned print, which is what Inception v4 takes.
pub const ALIGNED_SIDE: usize = 299;
/// The share of a norm's running statistics that each step of training replaces.
pub const NORM_MOMENTUM: f64 = 0.1;

const MINUTIAE_MODULES: usize = 6;

/// A run of modules, pooled over the whole print and projected.
#[derive(Module, Debug)]
pub struct Branch {
    /// All that comes before the pooling.
    pub modules: Chain,
    project: Conv2d,
}

/// A teacher or a student.
#[derive(Module, Debug)]
pub struct Network {
    /// The spatial transformer's first half.
    pub localiser: Option<Localiser>,
    /// What all the branches share.
    pub stem: Chain,
    /// A teacher's texture branch, or the whole of a student.
    pub texture: Branch,
    /// What the minutiae branch shares with the map.
    minutiae_modules: Option<Chain>,
    minutiae: Option<Branch>,
    map_head: Option<MapHead>,
    /// In training, a layer for each branch that gives the logits of the fingers.
    pub classifiers: Vec<Conv2d>,
}

/// What a network makes of a batch.
pub struct Outputs {
    /// Where `aligned` was cut from the input.
    pub pose: Pose,
    /// What the branches saw, `[images, side, side, 1]`.
    pub aligned: Tensor<4>,
    /// The texture branch's representation, then the minutiae branch's: `[images, 1, 1, length]`.
    pub branches: Vec<Tensor<4>>,
    /// `[images, 128, 128, MAP_CHANNELS]`, laid out as [`map_layout`] says.
    pub map: Option<Tensor<4>>,
}

impl Design {
    /// The published teacher.
    pub const TEACHER: Self = Self { student: false, aligner: true, minutiae: true, slim: 1 };
    /// The published student.
    pub const STUDENT: Self = Self { student: true, aligner: false, minutiae: false, slim: 1 };

    /// A network whose weights are all zero. A teacher can classify that many `fingers`.
    pub fn init(&self, fingers: usize, device: &Device) -> Network {
        let builder = Builder { slim: self.slim, device };
        let branch = |plans: Vec<Plan>, inputs, length| {
            let (modules, channels) = builder.chain(&plans, inputs);
            Branch { modules, project: ConvConfig::linear(1, channels, length).init(device) }
        };
        if self.student {
            let (stem, channels) = builder.chain(&inception_v3::stem(), 1);
            return Network {
                localiser: None,
                stem,
                texture: branch(inception_v3::modules(), channels, EMBEDDING_LEN),
                minutiae_modules: None,
                minutiae: None,
                map_head: None,
                classifiers: Vec::new(),
            };
        }
        let half = EMBEDDING_LEN / 2;
        let (stem, channels) = builder.chain(&inception_v4::stem(), 1);
        let (shared, shared_channels) =
            builder.chain(&vec![inception_v4::module_a(); MINUTIAE_MODULES], channels);
        let descent = vec![same(768, 3, 3), valid(768, 3, 2), same(896, 3, 3), valid(1024, 3, 2)];
        let classifiers = if fingers > 0 { 2 } else { 0 };
        Network {
            localiser: self.aligner.then(|| Localiser::new(device)),
            stem,
            texture: branch(inception_v4::modules(), channels, half),
            minutiae_modules: Some(shared),
            minutiae: Some(branch(descent, shared_channels, half)),
            map_head: self.minutiae.then(|| MapHead::new(shared_channels, &builder)),
            classifiers: (0..classifiers)
                .map(|_| ConvConfig::linear(1, half, fingers).init(device))
                .collect(),
        }
    }
}

impl Network {
    /// Describes inputs, `[images, INPUT_SIDE, INPUT_SIDE, 1]`.
    pub fn forward(&self, inputs: Tensor<4>) -> Outputs {
        self.forward_with(inputs, &mut |pooled| pooled)
    }

    /// The same, with each branch's pooled features passed through `dropout`.
    pub fn forward_with(
        &self,
        inputs: Tensor<4>,
        dropout: &mut dyn FnMut(Tensor<4>) -> Tensor<4>,
    ) -> Outputs {
        let (images, device) = (inputs.dims()[0], inputs.device());
        let (pose, side) = match (&self.localiser, &self.minutiae) {
            (Some(localiser), _) => (localiser.forward(inputs.clone()), ALIGNED_SIDE),
            (None, Some(_)) => (Pose::central(images, &device), ALIGNED_SIDE),
            (None, None) => (Pose::whole(images, &device), INPUT_SIDE),
        };
        let aligned = sample(inputs, pose.origin.clone(), pose.direction.clone(), [side; 2]);
        let stem = self.stem.forward(aligned.clone());
        let shared = self.minutiae_modules.as_ref().map(|modules| modules.forward(stem.clone()));
        let map = self.map_head.as_ref().zip(shared.clone()).map(|(head, shared)| head.forward(shared));
        let branches = [(&self.texture, stem)].into_iter().chain(self.minutiae.as_ref().zip(shared));
        let branches = branches.map(|(branch, input)| {
            branch.project.forward(dropout(branch.modules.forward(input).mean_dim(1).mean_dim(2)))
        });
        Outputs { pose, aligned, branches: branches.collect(), map }
    }
}

impl Outputs {
    /// The branches joined, of unit length: `[images, EMBEDDING_LEN]`.
    pub fn embedding(&self) -> Tensor<2> {
        super::l2_normalize(Tensor::cat(self.branches.clone(), 3).flatten(0, 2))
    }
}
