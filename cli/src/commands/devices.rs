//! The `--device` option.

use anyhow::{Context, Result};
use burn::tensor::{Device, DeviceKind};
use clap::ValueEnum;

#[derive(Clone, Copy, ValueEnum)]
pub enum DeviceChoice {
    /// A discrete GPU if there is one, else the CPU
    Auto,
    Cpu,
    /// Any Vulkan, Metal or DirectX 12 adapter, even a software one
    #[value(alias = "wgpu")]
    Gpu,
    /// Every discrete GPU, each taking a share of the groups
    AllGpus,
}

fn open(kind: DeviceKind) -> Option<Device> {
    Device::wgpu_options().device_kind(kind).init().ok()
}

impl DeviceChoice {
    /// Opens the devices, and says which they are.
    pub fn open(self) -> Result<Vec<Device>> {
        let hardware = || open(DeviceKind::DiscreteGpu(0)).or_else(|| open(DeviceKind::IntegratedGpu(0)));
        let gpus: Vec<Device> = match self {
            // An integrated GPU is often slower than the cores beside it.
            Self::Auto => open(DeviceKind::DiscreteGpu(0)).into_iter().collect(),
            Self::Cpu => Vec::new(),
            Self::Gpu => {
                let any = hardware().or_else(|| Device::wgpu_options().init().ok());
                vec![any.context("no GPU could be opened; try --device cpu")?]
            }
            Self::AllGpus => {
                let first = open(DeviceKind::DiscreteGpu(0))
                    .context("there is no discrete GPU; try --device auto")?;
                [first]
                    .into_iter()
                    .chain((1..).map_while(|index| open(DeviceKind::DiscreteGpu(index))))
                    .collect()
            }
        };
        for gpu in &gpus {
            eprintln!(
                "device: GPU, {}",
                gpu.identity().map_or("unnamed".to_owned(), |identity| identity.name.to_string())
            );
        }
        if gpus.is_empty() {
            eprintln!("device: CPU");
            return Ok(vec![Device::flex()]);
        }
        Ok(gpus)
    }
}
