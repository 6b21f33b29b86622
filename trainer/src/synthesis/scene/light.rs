//! How skin is lit: by the room, by a lamp or a window to one side, and by a flash.

use ridgeprint::geometry::Point;

use super::colour::Colour;
use crate::random::Random;

pub struct Light {
    ambient: Colour,
    side: Colour,
    /// The part of the side light's direction that lies in the picture.
    towards_side: Point,
    flash: f32,
    gloss: f32,
    /// How much darker and redder skin is where it curves away.
    rim: Colour,
    /// Where a hand's shadow falls beside it, in millimetres.
    pub shadow_offset: Point,
    pub shadow_softness: f32,
    pub shadow_depth: f32,
    /// How dark it is where two fingers touch.
    pub occlusion: f32,
    /// The backdrop's brightness beside the hand's. A flash leaves a far one dark.
    pub backdrop: f32,
}

/// The part of a unit vector that points at the camera, given the rest.
fn height(slope: Point) -> f32 {
    (1.0 - slope.dot(slope)).max(0.0).sqrt()
}

impl Light {
    pub fn draw(random: &mut Random) -> Self {
        let flash = if random.chance(0.5) { random.between(0.3, 2.0) } else { 0.0 };
        let (ambient, side) = (random.between(0.1, 0.8), random.between(0.0, 1.0));
        let total = flash + ambient + 0.7 * side;
        let (rim, redness) = (random.between(0.0, 0.7), random.between(0.0, 0.3));
        Self {
            ambient: Colour::tint(0.1, random) * (ambient / total),
            side: Colour::tint(0.12, random) * (side / total),
            towards_side: Point::towards(random.radians()) * random.between(0.2, 0.95),
            flash: flash / total,
            gloss: random.between(0.0, 1.0).powi(2) * 0.3,
            rim: Colour([1.0, 1.0 - redness, 1.0 - redness]) * (1.0 - rim),
            shadow_offset: Point::towards(random.radians()) * random.scale_between(1.0, 9.0),
            shadow_softness: random.scale_between(0.3, 4.0),
            shadow_depth: if random.chance(0.4) { random.between(0.3, 0.95) } else { 0.0 },
            occlusion: random.between(0.15, 0.95),
            backdrop: if random.chance(0.25) {
                random.scale_between(0.03, 0.5)
            } else {
                random.scale_between(0.5, 2.0)
            },
        }
    }

    /// The light from skin of this `albedo`. `slope` is the finger's own, and `relief` what its ridges add.
    pub fn reflected(&self, albedo: Colour, slope: Point, relief: Point) -> Colour {
        let facet = slope * 0.93 + relief;
        let facing = |towards: Point| facet.dot(towards) + height(facet) * height(towards);
        // Light spreads under the skin, so it wraps some way past the terminator.
        let lit = ((facing(self.towards_side) + 0.3) / 1.3).max(0.0);
        let diffuse =
            self.ambient + self.side * lit + Colour::grey(self.flash * (0.15 + 0.85 * height(facet)));
        let highlight = |towards: Point| facing(towards).max(0.0).powi(24) * self.gloss;
        let glare = self.side * highlight(self.towards_side * 0.55)
            + Colour::grey(self.flash * highlight(Point::default()));
        albedo * diffuse * self.rim.towards(Colour::grey(1.0), height(slope))
            + glare * albedo.luminance().sqrt()
    }
}
