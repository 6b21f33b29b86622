//! What goes wrong with a touch beyond everyday wear.

use ridgeprint::geometry::Point;
use ridgeprint::image::Plane;

use super::Field;
use super::field::Undulation;
use crate::random::Random;

/// The flaws of one touch. The default has none.
#[derive(Clone, Copy, Default)]
pub struct Flaws {
    /// How far a part of the skin slid while it was read, in pixels.
    pub slide: f32,
    /// Creases to the pixel, beyond those of wear: those of old or dry skin.
    pub creases: f32,
    /// The share of the contrast that is lost where the finger presses least.
    pub fading: f32,
    /// The contrast of an earlier print that is left on the platen, beside this one's.
    pub residue: f32,
    /// Whether the skin's outline is worn away. Left alone, it would tell one finger from another.
    pub eroded: bool,
}

impl Flaws {
    pub fn draw(random: &mut Random) -> Self {
        let mut sometimes =
            |chance, least, most| if random.chance(chance) { random.scale_between(least, most) } else { 0.0 };
        Self {
            slide: sometimes(0.08, 2.0, 6.0),
            creases: sometimes(0.12, 1e-4, 7e-4),
            fading: sometimes(0.2, 0.3, 0.65),
            residue: sometimes(0.15, 0.04, 0.2),
            eroded: true,
        }
    }

    pub(super) fn erode(&self, area: Field, random: &mut Random) -> Field {
        if !self.eroded {
            return area;
        }
        let (depth, level) = (area.0.blurred(2.5), Undulation::new(30.0, 0.2, random));
        let level = Plane::from_fn(depth.width, depth.height, |node| {
            (0.55 + level.at(node * Field::STEP as f32)).min(0.85)
        });
        Field(
            depth
                .zip(&level, |depth, level| (0.5 + 4.0 * (depth - level)).clamp(0.0, 1.0))
                .zip(&area.0, f32::min),
        )
    }

    /// Doubles the ridges where the skin slid.
    pub(super) fn smear(&self, ridges: Plane, random: &mut Random) -> Plane {
        if self.slide == 0.0 {
            return ridges;
        }
        let ghost = shifted(&ridges, Point::towards(random.radians()) * self.slide);
        let slid = patches(&ridges, 0.5, random);
        let change =
            ghost.zip(&ridges, |ghost, ridge| ghost - ridge).zip(&slid, |change, slid| change * slid);
        ridges.zip(&change, |ridge, change| ridge + change)
    }

    /// Fades the `ink`, and lays it over the residue.
    pub(super) fn soil(&self, mut ink: Plane, random: &mut Random) -> Plane {
        if self.fading > 0.0 {
            ink = ink.zip(&patches(&ink, self.fading, random), |ink, lost| ink * (1.0 - lost));
        }
        if self.residue > 0.0 {
            // Upside down and moved aside, this print is as good as another finger's.
            let earlier = Plane { values: ink.values.iter().rev().copied().collect(), ..ink };
            let earlier = shifted(&earlier, Point::towards(random.radians()) * random.between(30.0, 160.0));
            ink = ink.zip(&earlier, |ink, earlier| ink.max(self.residue * earlier));
        }
        ink
    }
}

/// Large patches of `height` on a ground of zero, the size of `plane`.
fn patches(plane: &Plane, height: f32, random: &mut Random) -> Plane {
    let hills = Undulation::new(random.between(30.0, 80.0), 0.7, random);
    Field::from_fn(plane.width, plane.height, |pixel| height * (0.4 + hills.at(pixel)).clamp(0.0, 1.0))
        .expanded(plane.width, plane.height)
}

/// `plane` moved by the whole pixels of `shift`, with zeros behind it.
pub(super) fn shifted(plane: &Plane, shift: Point) -> Plane {
    let (width, height) = (plane.width as isize, plane.height as isize);
    let (right, down) = ((shift.x as isize).clamp(-width, width), shift.y as isize);
    let mut result = Plane::filled(plane.width, plane.height, 0.0);
    for y in down.max(0)..height.min(height + down) {
        let (to, from) = (y * width + right.max(0), (y - down) * width - right.min(0));
        let len = (width - right.abs()) as usize;
        result.values[to as usize..][..len].copy_from_slice(&plane.values[from as usize..][..len]);
    }
    result
}
