//! The pixels of a photo, and rotated, rescaled views of them.

use crate::geometry::Point;
use crate::image::Plane;

/// The most samples, each way, that are averaged for one pixel of a thumbnail.
const THUMBNAIL_SAMPLES: usize = 3;

/// Borrowed pixels, row by row from the top.
#[derive(Clone, Copy, Debug)]
pub struct Picture<'a> {
    /// Pixels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// Bytes in a pixel: 1 for grey; 3 for red, green and blue; or 4, of which the last is ignored.
    pub channels: usize,
    /// `width × height × channels` bytes.
    pub bytes: &'a [u8],
}

/// A grid laid over a picture.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// Where its first pixel lies in the picture.
    pub origin: Point,
    /// The step in the picture from one pixel of a row to the next.
    pub step: Point,
    /// Its width and height.
    pub size: [usize; 2],
}

impl Grid {
    /// Where a pixel of the grid lies in the picture.
    pub fn to_picture(&self, pixel: Point) -> Point {
        self.origin + pixel.rotated(self.step)
    }
}

/// A small colour view of a picture.
#[derive(Clone, Debug)]
pub struct Thumbnail {
    /// Its width and height.
    pub size: [usize; 2],
    /// Red, green and blue from 0 to 1; `None` beyond the picture's edge.
    pub pixels: Vec<Option<[f32; 3]>>,
}

impl Picture<'_> {
    /// The grid of about `area` pixels that covers the whole picture.
    pub fn overview(&self, area: usize) -> Grid {
        let (width, height) = (self.width as f32, self.height as f32);
        // A sliver's short side is rounded up, so its long one must be held back.
        let step = (width * height / area as f32).sqrt().max(width.max(height) * 16.0 / area as f32);
        let size = [width, height].map(|side| ((side / step).round() as usize).max(1));
        Grid { origin: Point::new(0.5, 0.5) * (step - 1.0), step: Point::new(step, 0.0), size }
    }

    /// Whether `point` lies on a pixel.
    pub fn contains(&self, point: Point) -> bool {
        let within = |at: f32, len: usize| at >= -0.5 && at < len as f32 - 0.5;
        within(point.x, self.width) && within(point.y, self.height)
    }

    /// The colour of the pixel nearest to `point`.
    #[inline]
    pub fn colour(&self, point: Point) -> [u8; 3] {
        let nearest = |at: f32, len: usize| ((at + 0.5) as u32 as usize).min(len - 1);
        let at = (nearest(point.y, self.height) * self.width + nearest(point.x, self.width)) * self.channels;
        let stride = usize::from(self.channels > 1);
        [self.bytes[at], self.bytes[at + stride], self.bytes[at + 2 * stride]]
    }

    /// The view through `grid`. It reads a few pixels for each of its own, however large the picture is.
    pub fn thumbnail(&self, grid: &Grid) -> Thumbnail {
        let count = (grid.step.length().ceil() as usize).clamp(1, THUMBNAIL_SAMPLES);
        let offset = |index| (Point::in_grid(index, count) + Point::new(0.5, 0.5)) * (count as f32).recip();
        let offsets: Vec<Point> = (0..count * count)
            .map(|index| (offset(index) - Point::new(0.5, 0.5)).rotated(grid.step))
            .collect();
        let share = (255.0 * offsets.len() as f32).recip();
        let mean = |middle: Point| {
            // The three sums lie side by side in one word.
            let packed =
                |[red, green, blue]: [u8; 3]| u64::from(red) | u64::from(green) << 16 | u64::from(blue) << 32;
            let sums: u64 = offsets.iter().map(|&offset| packed(self.colour(middle + offset))).sum();
            [0, 16, 32].map(|shift| f32::from((sums >> shift) as u16) * share)
        };
        let [width, height] = grid.size;
        let places = (0..width * height).map(|index| grid.to_picture(Point::in_grid(index, width)));
        let pixels = places.map(|place| self.contains(place).then(|| mean(place))).collect();
        Thumbnail { size: grid.size, pixels }
    }

    /// The sum of the channels under `weights`, from 0 to 1, within the box about `outline`. Squares of
    /// `block` pixels a side are averaged. With the plane comes the grid that it lies on.
    pub fn region(
        &self,
        outline: impl Iterator<Item = Point> + Clone,
        block: usize,
        weights: [f32; 3],
    ) -> (Plane, Grid) {
        let block = block.clamp(1, self.width.min(self.height));
        let span = |along: fn(Point) -> f32, len: usize| {
            let first = (outline.clone().map(along).fold(f32::MAX, f32::min) as usize).min(len - block);
            let end =
                (outline.clone().map(along).fold(0.0, f32::max) as usize).saturating_add(2 * block).min(len);
            (first, (end.saturating_sub(first) / block).max(1))
        };
        let (left, width) = span(|point| point.x, self.width);
        let (top, height) = span(|point| point.y, self.height);
        let weights = weights.map(|weight| weight / (255 * block * block) as f32);
        let mut values = Vec::with_capacity(width * height);
        let mut columns = vec![0u32; width * block * self.channels];
        for row in 0..height {
            columns.fill(0);
            for y in top + row * block..top + (row + 1) * block {
                let bytes = &self.bytes[(y * self.width + left) * self.channels..];
                columns.iter_mut().zip(bytes).for_each(|(sum, &byte)| *sum += u32::from(byte));
            }
            let weighed = |sums: &[u32]| match *sums {
                [red, green, blue, ..] => {
                    red as f32 * weights[0] + green as f32 * weights[1] + blue as f32 * weights[2]
                }
                _ => sums[0] as f32 * (weights[0] + weights[1] + weights[2]),
            };
            let blocks = columns.chunks_exact(block * self.channels);
            values.extend(blocks.map(|block| block.chunks_exact(self.channels).map(weighed).sum::<f32>()));
        }
        let origin = Point::new(left as f32, top as f32) + Point::new(0.5, 0.5) * (block - 1) as f32;
        (
            Plane { width, height, values },
            Grid { origin, step: Point::new(block as f32, 0.0), size: [width, height] },
        )
    }
}
