//! A print as the package sends it.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use ridgeprint::image::Raster;
use ridgeprint::{
    Dpi, Engine, Examined, Fingers, Image, ImageSource, ModelId, ReadOptions, Result, Template,
};

/// `Encoded` in `ridgeprint/_input.py`.
#[derive(FromPyObject)]
pub struct Encoded {
    data: PyBackedBytes,
    /// Of raw pixels: the height, the width, the channels, and the bytes of a sample. A file has none.
    shape: Option<[usize; 4]>,
    /// What came with raw pixels, which is a hint as a file's is.
    stated_dpi: Option<[f32; 2]>,
    dpi: Option<f32>,
    #[pyo3(from_py_with = source)]
    source: Option<ImageSource>,
}

fn source(name: &Bound<PyAny>) -> PyResult<Option<ImageSource>> {
    let parsed = name.extract::<Option<String>>()?.map(|name| name.parse()).transpose();
    parsed.map_err(|_| pyo3::exceptions::PyValueError::new_err("it must be contact, slap or photo"))
}

impl Encoded {
    fn options(&self) -> Result<ReadOptions> {
        Ok(ReadOptions { dpi: self.dpi.map(Dpi::new).transpose()?, source: self.source })
    }

    /// That of a template's file.
    pub fn model(&self) -> Option<ModelId> {
        Template::model_of(&self.data).filter(|_| self.shape.is_none())
    }

    pub fn image(&self) -> Result<Image> {
        let Some([height, width, channels, sample_bytes]) = self.shape else {
            return Ok(self.options()?.apply(Image::decode(&self.data)?));
        };
        let samples = match sample_bytes {
            1 => self.data.to_vec(),
            _ => {
                let deep: Vec<u16> =
                    self.data.as_chunks().0.iter().copied().map(u16::from_ne_bytes).collect();
                ridgeprint_codecs::narrowed(&deep, channels)
            }
        };
        let dpi = self.stated_dpi.and_then(|[across, down]| Dpi::unequal(across, down).ok());
        Ok(self.options()?.apply(Image::of_raster(Raster { width, height, channels, samples, dpi })?))
    }

    pub fn examine(&self, engine: &Engine) -> Result<Examined> {
        match self.shape {
            None => engine.examine(&self.data, self.options()?),
            Some(_) => Ok(pollster::block_on(engine.analyse(&self.image()?))?.into()),
        }
    }

    pub fn fingers(&self, engine: &Engine) -> Result<Fingers> {
        match self.shape {
            None => engine.read_fingers(&self.data, self.options()?),
            Some(_) => Ok(self.examine(engine)?.0.into()),
        }
    }
}

/// The grey pixels of an image, its width and its resolution.
#[pyfunction]
pub fn decode(py: Python, image: Encoded) -> crate::Result<(Vec<u8>, usize, [u16; 2])> {
    py.detach(|| {
        let image = image.image()?;
        Ok((image.pixels().to_vec(), image.width(), [image.dpi().across(), image.dpi().down()]))
    })
}
