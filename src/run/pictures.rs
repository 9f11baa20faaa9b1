//! `--picture` and `--film`.

use std::path::{Path, PathBuf};

use clap::Args;
use refugium_render::image::{GifRecorder, encode_png};
use refugium_runner::job::{LookAheadStatus, Observer};
use refugium_runner::output_file::{OutputKind, write_atomically};
use refugium_scenario::{Error, Result};
use refugium_simulation::run::Run;
use refugium_simulation::season::SeasonEnd;
use refugium_simulation::world::World;

#[derive(Args)]
pub struct PictureFlags {
    /// Draw the last tick
    #[arg(long, value_name = "FILE.png")]
    picture: Option<PathBuf>,
    /// Make a time-lapse of the run, or of its last season
    #[arg(long, value_name = "FILE.gif")]
    film: Option<PathBuf>,
}

/// Records a job's frames, and passes every call on to `inner`.
pub struct ImageRecorder<O> {
    flags: PictureFlags,
    /// With the season that it shows.
    film: Option<(u64, GifRecorder)>,
    inner: O,
}

impl PictureFlags {
    pub fn has_film(&self) -> bool {
        self.film.is_some()
    }

    pub fn list_outputs(&self) -> Result<Vec<(PathBuf, OutputKind)>> {
        let mut outputs = Vec::new();
        for (flag, path, format, kind) in
            [("picture", &self.picture, "png", OutputKind::Png), ("film", &self.film, "gif", OutputKind::Gif)]
        {
            let Some(path) = path else { continue };
            if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(format)) {
                return Err(Error::input(format!("--{flag} needs a name that ends in .{format}"))
                    .help(format!("it writes a {} file", format.to_uppercase())));
            }
            outputs.push((path.clone(), kind));
        }
        Ok(outputs)
    }
}

impl<O> ImageRecorder<O> {
    pub fn new(flags: PictureFlags, inner: O) -> Self {
        ImageRecorder { flags, film: None, inner }
    }

    /// Tries each file, and returns the errors.
    pub fn write_files(self, world: &World) -> Vec<Error> {
        let write_file = |path: &Path, bytes: Result<Vec<u8>>| {
            let bytes = bytes?;
            write_atomically(path, |out| out.write_all(&bytes))
        };
        let mut errors = Vec::new();
        if let Some(path) = &self.flags.picture {
            errors.extend(write_file(path, encode_png(world)).err());
        }
        if let (Some(path), Some((_, film))) = (&self.flags.film, self.film) {
            errors.extend(write_file(path, film.encode_gif(world)).err());
        }
        errors
    }
}

impl<O: Observer> Observer for ImageRecorder<O> {
    fn next_progress_tick(&self) -> Option<u64> {
        self.film.as_ref().map(|(_, film)| film.next_tick())
    }

    fn on_progress(&mut self, run: &Run, season: u64) {
        match &mut self.film {
            Some((film_season, film)) if *film_season == season => film.capture_if_due(run.world()),
            _ if self.flags.film.is_some() => self.film = Some((season, GifRecorder::new(run.world()))),
            _ => {}
        }
        self.inner.on_progress(run, season);
    }

    fn on_look_ahead(&mut self, status: LookAheadStatus) {
        self.inner.on_look_ahead(status);
    }

    fn on_season_end(&mut self, end: &SeasonEnd, draw_from_command: Option<&str>) {
        self.inner.on_season_end(end, draw_from_command);
    }

    fn on_warning(&mut self, message: &str) {
        self.inner.on_warning(message);
    }
}
