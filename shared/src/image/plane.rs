//! A grid of real values, and the few filters that the pipeline needs.

use fearless_simd::{Level, dispatch};

use crate::geometry::{Point, at_least};

/// A single-channel image of real values, stored row by row.
#[derive(Clone, Debug, PartialEq)]
pub struct Plane {
    /// Values in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// `width × height` values.
    pub values: Vec<f32>,
}

impl Plane {
    /// A plane that is `value` everywhere.
    pub fn filled(width: usize, height: usize, value: f32) -> Self {
        Self { width, height, values: vec![value; width * height] }
    }

    /// A plane whose value at each pixel is `value(pixel)`.
    pub fn from_fn(width: usize, height: usize, mut value: impl FnMut(Point) -> f32) -> Self {
        let mut values = Vec::with_capacity(width * height);
        for y in 0..height {
            values.extend((0..width).map(|x| value(Point::new(x as f32, y as f32))));
        }
        Self { width, height, values }
    }

    /// The square of `side` in the middle, with zeros past the edge, and where its first pixel lay.
    pub fn middle_square(&self, side: usize) -> (Self, Point) {
        let start = |len: usize| ((len as f32 - side as f32) / 2.0).floor();
        let corner = Point::new(start(self.width), start(self.height));
        (Self::from_fn(side, side, |pixel| self.at_or_zero(pixel + corner)), corner)
    }

    /// Applies `change` to every value.
    pub fn map(&self, change: impl Fn(f32) -> f32) -> Self {
        Self { values: self.values.iter().map(|&value| change(value)).collect(), ..*self }
    }

    /// Combines this with a plane of the same size, value by value.
    pub fn zip(&self, other: &Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        assert_eq!((self.width, self.height), (other.width, other.height));
        let pairs = self.values.iter().zip(&other.values);
        Self { values: pairs.map(|(&a, &b)| combine(a, b)).collect(), ..*self }
    }

    /// The bilinear interpolation at `point`. Beyond the edge, the edge's value goes on.
    #[inline]
    pub fn at(&self, point: Point) -> f32 {
        let within = |at: f32, len: usize| -at_least(-at_least(at, 0.0), 1.0 - len as f32);
        let (x, y) = (within(point.x, self.width), within(point.y, self.height));
        let (left, top) = (x as u32 as usize, y as u32 as usize);
        let (right, bottom) = ((left + 1).min(self.width - 1), (top + 1).min(self.height - 1));
        let (along, down) = (x - left as u32 as f32, y - top as u32 as f32);
        let row = |y: usize| {
            let (a, b) = (self.values[y * self.width + left], self.values[y * self.width + right]);
            a + (b - a) * along
        };
        row(top) + (row(bottom) - row(top)) * down
    }

    /// The same, but zero beyond the edge.
    pub fn at_or_zero(&self, point: Point) -> f32 {
        let within = |at: f32, len: usize| (0.0..=len as f32 - 1.0).contains(&at);
        if within(point.x, self.width) && within(point.y, self.height) { self.at(point) } else { 0.0 }
    }

    /// Filters rows and columns with the same odd number of `taps`, repeating the edge.
    pub fn filtered(&self, taps: &[f32]) -> Self {
        dispatch!(Level::new(), _ => self.filtered_on_vectors(taps))
    }

    #[inline(always)]
    fn filtered_on_vectors(&self, taps: &[f32]) -> Self {
        let (width, radius) = (self.width, taps.len() / 2);
        let mut result = Self::filled(width, self.height, 0.0);
        let mut line = vec![0.0; width + 2 * radius];
        for (y, row) in result.values.chunks_exact_mut(width).enumerate() {
            line.fill(0.0);
            for (offset, &tap) in taps.iter().enumerate() {
                let source = (y + offset).saturating_sub(radius).min(self.height - 1);
                add(&mut line[radius..], &self.values[source * width..][..width], tap);
            }
            let (first, last) = (line[radius], line[radius + width - 1]);
            line[..radius].fill(first);
            line[radius + width..].fill(last);
            for (offset, &tap) in taps.iter().enumerate() {
                add(row, &line[offset..], tap);
            }
        }
        result
    }

    /// The mean over a square of `2 × radius + 1` pixels a side.
    pub fn box_mean(&self, radius: usize) -> Self {
        let side = 2 * radius + 1;
        self.filtered(&vec![1.0 / side as f32; side])
    }

    /// A Gaussian blur.
    pub fn blurred(&self, sigma: f32) -> Self {
        let radius = (2.5 * sigma).ceil() as i32;
        let taps: Vec<f32> =
            (-radius..=radius).map(|at| libm::expf(-0.5 * (at as f32 / sigma).powi(2))).collect();
        let total: f32 = taps.iter().sum();
        self.filtered(&taps.iter().map(|tap| tap / total).collect::<Vec<_>>())
    }
}

#[inline(always)]
fn add(sums: &mut [f32], values: &[f32], factor: f32) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}
