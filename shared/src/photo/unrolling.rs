//! Unrolling a fingertip. A camera sees the finger's sides foreshortened, and from the other side
//! than a reader does. The flat skin is measured in radii from the pad's centre, with the finger up.

use super::{Fingertip, Grid, Picture, RADII_TO_TIP};
use crate::geometry::{Point, at_least};
use crate::image::Plane;

/// The pad's curvature, beside that of a cylinder as wide as the finger. A finger is flatter.
const CURVATURE: f32 = 0.85;
/// How much wider a pad is when it is pressed on a reader.
const SPREAD: f32 = 1.07;
/// The length of the finger's rounded end, in radii.
const CAP: f32 = 1.3;
/// A large photo is first averaged in blocks, of which at least so many span a pixel of a patch.
const BLOCKS_TO_A_PIXEL: f32 = 1.4;
/// The weights of red, green and blue. JPEG keeps fine detail only in the luma.
const LUMA: [f32; 3] = [0.3, 0.59, 0.11];

impl Fingertip {
    /// Where a point of the flat `skin` shows in the picture.
    #[inline]
    pub fn unrolled_to_picture(&self, skin: Point) -> Point {
        let skin = Point::new(skin.x * SPREAD.recip(), skin.y);
        let arc = Point::new(skin.x, at_least(CAP - RADII_TO_TIP - skin.y, 0.0) * -CAP.recip());
        // The first terms of 1 − sin(a) / a, for the angle a that the arc spans.
        let square = CURVATURE.powi(2) * arc.dot(arc);
        let seen = skin - Point::new(arc.x, arc.y * CAP) * (square * (1.0 / 6.0 - square * (1.0 / 120.0)));
        self.place(Point::new(-seen.x, seen.y))
    }
}

/// A rectangle of the flat skin.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    /// Where its first pixel lies.
    pub corner: Point,
    /// Its pixels to a radius.
    pub scale: f32,
    /// Its width and height.
    pub size: [usize; 2],
}

impl Patch {
    /// Where a pixel of the patch lies on the flat skin.
    pub fn to_skin(self, pixel: Point) -> Point {
        self.corner + pixel * self.scale.recip()
    }

    /// The luma, from 0 to 1.
    pub fn read(&self, picture: &Picture, fingertip: &Fingertip) -> Plane {
        let [width, height] = self.size;
        let place = |pixel: Point| fingertip.unrolled_to_picture(self.to_skin(pixel));
        let (right, bottom) = (width as f32, height as f32);
        let outline = [0.0, 0.5, 1.0]
            .into_iter()
            .flat_map(|x| [0.0, 0.5, 1.0].map(|y| Point::new(x * right, y * bottom)));
        let step = fingertip.radius / self.scale;
        let block = (step / BLOCKS_TO_A_PIXEL).max(1.0) as usize;
        let (luma, Grid { origin, .. }) = picture.region(outline.map(place), block, LUMA);
        // What the blocks leave finer than the patch's pixels would alias.
        let excess = step / block as f32;
        let luma = if excess > 1.3 { luma.blurred(0.5 * excess) } else { luma };
        Plane::from_fn(width, height, |pixel| luma.at((place(pixel) - origin) * (block as f32).recip()))
    }
}
