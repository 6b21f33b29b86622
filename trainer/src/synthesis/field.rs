//! Quantities that vary over an image: slowly, on a coarse grid, or at random.

use std::sync::LazyLock;

use ridgeprint::geometry::Point;
use ridgeprint::image::Plane;

use crate::random::Random;

/// A quantity that varies slowly, known at every [`STEP`](Self::STEP)th pixel.
#[derive(Clone)]
pub struct Field(pub Plane);

impl Field {
    pub const STEP: usize = 8;

    /// The field over an image of `width` × `height` pixels whose value is `value(pixel)`.
    pub fn from_fn(width: usize, height: usize, mut value: impl FnMut(Point) -> f32) -> Self {
        let nodes = |pixels: usize| pixels.div_ceil(Self::STEP) + 1;
        Self(Plane::from_fn(nodes(width), nodes(height), |node| value(node * Self::STEP as f32)))
    }

    /// The x and the y of `point(pixel)`.
    pub fn of_points(width: usize, height: usize, mut point: impl FnMut(Point) -> Point) -> [Self; 2] {
        let mut ys = Vec::new();
        let xs = Self::from_fn(width, height, |pixel| {
            let Point { x, y } = point(pixel);
            ys.push(y);
            x
        });
        let ys = Self(Plane { values: ys, ..xs.0 });
        [xs, ys]
    }

    /// The field with zeros round its edge, so that it is zero everywhere beyond.
    pub fn closed(mut self) -> Self {
        let Plane { width, height, values } = &mut self.0;
        for (index, value) in values.iter_mut().enumerate() {
            let (x, y) = (index % *width, index / *width);
            if x == 0 || y == 0 || x + 2 >= *width || y + 2 >= *height {
                *value = 0.0;
            }
        }
        self
    }

    pub fn at(&self, pixel: Point) -> f32 {
        self.0.at(pixel * (Self::STEP as f32).recip())
    }

    /// These values, which are places in pixels, as places among a field's nodes.
    pub fn in_nodes(&self) -> Plane {
        self.0.map(|pixels| pixels / Self::STEP as f32)
    }

    /// The value at every pixel of the image that the field was made for.
    pub fn expanded(&self, width: usize, height: usize) -> Plane {
        let ramp: [f32; Self::STEP] = std::array::from_fn(|step| step as f32 / Self::STEP as f32);
        let between = |pair: &[f32]| ramp.map(|share| pair[0] + (pair[1] - pair[0]) * share);
        let widen = |row: &[f32]| row.windows(2).map(between).collect::<Vec<_>>().into_flattened();
        let rows: Vec<Vec<f32>> = self.0.values.chunks_exact(self.0.width).map(widen).collect();
        let mut values = Vec::with_capacity(width * height);
        for y in 0..height {
            let (above, below, share) =
                (&rows[y / Self::STEP], &rows[y / Self::STEP + 1], ramp[y % Self::STEP]);
            values.extend(above[..width].iter().zip(below).map(|(a, b)| a + (b - a) * share));
        }
        Plane { width, height, values }
    }
}

/// The size of the features in a noise.
#[derive(Clone, Copy)]
pub enum Grain {
    /// Every pixel on its own.
    White,
    /// The size of a pore.
    Fine,
    /// The width of a ridge.
    Speckle,
    /// A few ridges across.
    Blotch,
}

const TILE_SIDE: usize = 768;
const BLOTCH_SIGMA: f32 = 6.0;

/// Unit-variance noise of each grain. Cutting windows from these is far cheaper than fresh noise.
static TILES: LazyLock<[Plane; 4]> = LazyLock::new(|| {
    [0.1, 1.0, 2.2, BLOTCH_SIGMA].map(|sigma: f32| {
        let mut random = Random::keyed(&[sigma.to_bits().into()]);
        let noise = Plane::from_fn(TILE_SIDE, TILE_SIDE, |_| random.normal(1.0)).blurred(sigma);
        let deviation =
            (noise.values.iter().map(|value| value * value).sum::<f32>() / noise.values.len() as f32).sqrt();
        noise.map(|value| value / deviation)
    })
});

/// Adds noise of deviation `sigma` to `plane`, which is under 768 pixels each way.
pub fn add_noise(plane: &mut Plane, grain: Grain, sigma: f32, random: &mut Random) {
    let (left, top) = (random.below(TILE_SIDE - plane.width), random.below(TILE_SIDE - plane.height));
    let sigma = sigma * random.sign();
    let noise = TILES[grain as usize].values[top * TILE_SIDE + left..].chunks(TILE_SIDE);
    for (row, noise) in plane.values.chunks_exact_mut(plane.width).zip(noise) {
        row.iter_mut().zip(noise).for_each(|(value, noise)| *value += sigma * noise);
    }
}

/// A smooth random function of position.
#[derive(Clone, Copy)]
pub struct Undulation {
    origin: Point,
    step: Point,
    sigma: f32,
}

impl Undulation {
    /// One with deviation `sigma`, whose hills are about `reach` pixels in radius.
    pub fn new(reach: f32, sigma: f32, random: &mut Random) -> Self {
        let origin = Point::new(random.between(256.0, 512.0), random.between(256.0, 512.0));
        Self { origin, step: Point::towards(random.radians()) * (BLOTCH_SIGMA / reach), sigma }
    }

    pub fn at(&self, pixel: Point) -> f32 {
        self.sigma * TILES[Grain::Blotch as usize].at(self.origin + pixel.rotated(self.step))
    }
}
