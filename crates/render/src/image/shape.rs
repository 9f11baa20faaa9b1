use refugium_animals::Facing;

/// Below this many pixels per square, an occupant fills its square.
pub(super) const MIN_SHAPED_ZOOM: u32 = 5;

/// The outline of a cell, or of an animal, which points the way that it faces.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Empty,
    Cell,
    North,
    East,
    South,
    West,
}

impl Shape {
    pub const ALL: [Self; 6] = [Self::Empty, Self::Cell, Self::North, Self::East, Self::South, Self::West];

    pub fn from_facing(facing: Facing) -> Self {
        match facing {
            Facing::North => Self::North,
            Facing::East => Self::East,
            Facing::South => Self::South,
            Facing::West => Self::West,
        }
    }

    /// How much of each pixel of a `zoom` by `zoom` square it covers, in row order.
    pub fn compute_coverage(self, zoom: u32) -> Vec<f32> {
        const SAMPLES: u32 = 4;
        let to_coordinate =
            |pixel, sample| ((pixel * SAMPLES + sample) as f32 + 0.5) / (zoom * SAMPLES) as f32 * 2.0 - 1.0;
        let pixel = |x, y| {
            if zoom < MIN_SHAPED_ZOOM {
                return f32::from(self != Self::Empty);
            }
            let covered = (0..SAMPLES.pow(2))
                .filter(|i| self.covers(to_coordinate(x, i % SAMPLES), to_coordinate(y, i / SAMPLES)));
            covered.count() as f32 / SAMPLES.pow(2) as f32
        };
        (0..zoom * zoom).map(|i| pixel(i % zoom, i / zoom)).collect()
    }

    /// `x` and `y` run from -1 to 1 across the square.
    fn covers(self, x: f32, y: f32) -> bool {
        let in_teardrop = |forward: f32, sideways: f32| {
            let in_nose = forward > 0.36 && sideways.abs() < (1.0 - forward) * 0.92;
            in_nose || (forward + 0.14).hypot(sideways) < 0.78
        };
        match self {
            Self::Empty => false,
            Self::Cell => x.abs().powi(3) + y.abs().powi(3) < 0.8,
            Self::North => in_teardrop(-y, x),
            Self::East => in_teardrop(x, y),
            Self::South => in_teardrop(y, x),
            Self::West => in_teardrop(-x, y),
        }
    }
}
