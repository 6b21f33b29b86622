//! The course of a finger's ridges, without the ridges themselves.

use ridgeprint::geometry::Point;
use ridgeprint::image::{Plane, Preprocessing};

use super::{DPI, Field};

/// An upright finger's outline and the direction of its ridges.
#[derive(Clone)]
pub struct Flow {
    pub width: usize,
    pub height: usize,
    /// The cosine and sine of twice the ridges' angle, since a ridge runs both ways.
    pub(super) doubled: [Field; 2],
    /// 1 on the finger and 0 off it.
    pub area: Field,
    /// The point that the ridges arch over.
    pub centre: Point,
    /// How far clockwise of upright the finger lies, in radians: a real one is only roughly upright.
    pub lean: f32,
}

impl Flow {
    pub(super) fn new(width: usize, height: usize, doubled: [Field; 2], area: Field) -> Self {
        let area = area.closed();
        let centre = arch_centre(&doubled, &area);
        Self { width, height, doubled, area, centre, lean: 0.0 }
    }

    /// The flow of a real print.
    pub fn estimate(image: &ridgeprint::Image) -> Self {
        let preprocessing = Preprocessing::COMPACT;
        let (ridges, scale) = (preprocessing.apply(image), preprocessing.dpi / DPI);
        let (width, height) =
            ((ridges.width as f32 / scale) as usize, (ridges.height as f32 / scale) as usize);
        // A gradient squared as a complex number, and negated, has twice the ridge's angle.
        let squared = |part: fn(Point) -> f32| {
            let fine = Plane::from_fn(ridges.width, ridges.height, |pixel| {
                let slope = |step: Point| ridges.at(pixel + step) - ridges.at(pixel - step);
                let gradient = Point::new(slope(Point::new(0.5, 0.0)), slope(Point::new(0.0, 0.5)));
                -part(gradient.rotated(gradient))
            });
            let fine = fine.blurred(3.0);
            Field::from_fn(width, height, |pixel| fine.at(pixel * scale)).0
        };
        let (cos, sin) = (squared(|point| point.x), squared(|point| point.y));

        let coherence = cos.zip(&sin, f32::hypot);
        let mut sorted = coherence.values.clone();
        sorted.sort_by(f32::total_cmp);
        let threshold = (0.3 * sorted[sorted.len() * 4 / 5]).max(0.03);
        let ridged = coherence.map(|value| f32::from(value > threshold));
        // Ridges come in sheets; card text and ruled lines are thin, and do not survive the blur.
        let area = ridged.blurred(2.5).map(|share| f32::from(share > 0.55)).blurred(0.8);

        let smooth = |part: &Plane| {
            let part = part.zip(&area, |value, area| value * (area + 0.01));
            Field(part.blurred(1.2).zip(&part.blurred(4.0), |near, far| near + 0.3 * far))
        };
        Self::new(width, height, [smooth(&cos), smooth(&sin)], Field(area.clone()))
    }

    /// The angle of the ridge through `pixel`, within ±π/2.
    pub fn radians(&self, pixel: Point) -> f32 {
        self.doubled[1].at(pixel).atan2(self.doubled[0].at(pixel)) / 2.0
    }
}

/// The point above which the ridges best follow half-circles. It is the upper core of a loop or a
/// whorl, and is still defined for an arch, which has no core.
fn arch_centre([cos, sin]: &[Field; 2], area: &Field) -> Point {
    const RADIUS: isize = 10;
    let (across, down) = (area.0.width, area.0.height);
    let ridge = |node: usize| {
        let doubled = Point::new(cos.0.values[node], sin.0.values[node]);
        doubled * (area.0.values[node] / (doubled.length() + 1e-9))
    };
    let ridges: Vec<Point> = (0..across * down).map(ridge).collect();
    let mut fit = vec![0.0; across * down];
    for (up, right) in (0..=RADIUS).flat_map(|up| (-RADIUS..=RADIUS).map(move |right| (up, right))) {
        let offset = Point::new(right as f32, -up as f32);
        let squared = offset.dot(offset).max(1.0);
        let tangent = offset.rotated(offset) * -((-squared / 72.0).exp() / squared);
        let columns = (-right).max(0) as usize..across.saturating_sub(right.max(0) as usize);
        for y in up as usize..down {
            for x in columns.clone() {
                fit[y * across + x] +=
                    ridges[(y - up as usize) * across + x.wrapping_add_signed(right)].dot(tangent);
            }
        }
    }
    let best = fit.iter().copied().fold(f32::MIN, f32::max);
    let shares = fit.iter().map(|fit| ((fit - best) / 2.0).exp());
    let total: f32 = shares.clone().sum();
    let mean = shares
        .enumerate()
        .fold(Point::default(), |sum, (node, share)| sum + Point::in_grid(node, across) * share);
    mean * (Field::STEP as f32 / total)
}
