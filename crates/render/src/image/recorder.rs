use rayon::prelude::*;
use refugium_scenario::{Error, Result};
use refugium_simulation::world::World;

use super::frame::{IndexedFrame, build_palette};
use crate::colors::FoodScale;
use crate::sampling::{choose_step, fit_food_scale};

/// At this many frames, every other one is dropped.
const MAX_FRAMES: usize = 240;
/// In pixels.
const MAX_SIDE: u32 = 640;
/// In hundredths of a second.
const FRAME_DELAY: u16 = 7;
const LAST_FRAME_DELAY: u16 = 200;

/// Records a time-lapse of a run whose length need not be known beforehand.
pub struct GifRecorder {
    /// `interval` ticks apart, from `first_tick`.
    frames: Vec<IndexedFrame>,
    first_tick: u64,
    interval: u64,
    food_scale: FoodScale,
}

impl GifRecorder {
    /// The first frame shows `world` as it is.
    pub fn new(world: &World) -> Self {
        let food_scale = fit_food_scale(world);
        let mut recorder = Self { frames: Vec::new(), first_tick: world.tick(), interval: 1, food_scale };
        recorder.capture_frame(world);
        recorder
    }

    /// The tick at which the next frame is due.
    pub fn next_tick(&self) -> u64 {
        self.first_tick + self.frames.len() as u64 * self.interval
    }

    pub fn capture_if_due(&mut self, world: &World) {
        if world.tick() < self.next_tick() {
            return;
        }
        self.capture_frame(world);
        if self.frames.len() == MAX_FRAMES {
            self.frames = self.frames.drain(..).step_by(2).collect();
            self.interval *= 2;
        }
    }

    /// A looping GIF whose last frame shows `world` as it is.
    pub fn encode_gif(mut self, world: &World) -> Result<Vec<u8>> {
        if world.tick() != self.next_tick() - self.interval {
            self.capture_frame(world);
        }
        let zoom = self.frames[0].choose_zoom(MAX_SIDE);
        let width = (self.frames[0].width * zoom) as u16;
        let height = (self.frames[0].height * zoom) as u16;
        let compress_frame = |(index, frame): (usize, &IndexedFrame)| {
            let mut frame = gif::Frame::from_indexed_pixels(width, height, frame.render_indexed(zoom), None);
            frame.delay = if index + 1 == self.frames.len() { LAST_FRAME_DELAY } else { FRAME_DELAY };
            frame.make_lzw_pre_encoded();
            frame
        };
        let frames: Vec<_> = self.frames.par_iter().enumerate().map(compress_frame).collect();
        let encode = || {
            let mut encoder =
                gif::Encoder::new(Vec::new(), width, height, build_palette(world).as_flattened())?;
            encoder.set_repeat(gif::Repeat::Infinite)?;
            for frame in &frames {
                encoder.write_lzw_pre_encoded_frame(frame)?;
            }
            encoder.into_inner()
        };
        encode().map_err(Error::system)
    }

    fn capture_frame(&mut self, world: &World) {
        self.food_scale = self.food_scale.ease_towards(fit_food_scale(world));
        self.frames.push(IndexedFrame::capture(world, choose_step(world, MAX_SIDE), self.food_scale));
    }
}
