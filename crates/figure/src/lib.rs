//! Plots as PNG and SVG files, for the command line and Python.

mod mutants;

use std::error::Error as StdError;
use std::path::{Path, PathBuf};

use plotters::prelude::{BitMapBackend, FontStyle, IntoDrawingArea, SVGBackend};
use refugium_runner::output_file::{OutputGuard, OutputKind, write_atomically};
use refugium_scenario::{Error, Result};
use refugium_workshop::mutants::MutantScan;

use mutants::{FONT_FAMILY, SIZE, draw_mutants};

/// A path that has passed the overwrite checks.
pub struct FigureFile {
    path: PathBuf,
    kind: OutputKind,
}

impl FigureFile {
    /// The extension of `path` chooses the format.
    pub fn check(path: &Path, guard: &mut OutputGuard) -> Result<FigureFile> {
        let kind = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => OutputKind::Png,
            Some("svg") => OutputKind::Svg,
            _ => {
                let message = format!("a picture must end in .png or .svg, and {} does not", path.display());
                return Err(Error::input(message));
            }
        };
        guard.check_output(path, kind)?;
        Ok(FigureFile { path: path.into(), kind })
    }

    pub fn write_mutants(&self, scan: &MutantScan) -> Result<()> {
        let bytes = self.encode_mutants(scan).map_err(Error::system)?;
        write_atomically(&self.path, |file| file.write_all(&bytes))
    }

    fn encode_mutants(&self, scan: &MutantScan) -> Result<Vec<u8>, Box<dyn StdError>> {
        // An embedded font gives the same picture on a machine that has none.
        plotters::style::register_font(FONT_FAMILY, FontStyle::Normal, dejavu::sans::regular())
            .map_err(|_| "the embedded font is invalid")?;
        if self.kind == OutputKind::Svg {
            let mut svg = String::new();
            draw_mutants(scan, SVGBackend::with_string(&mut svg, SIZE).into_drawing_area())?;
            return Ok(svg.into());
        }
        let (width, height) = SIZE;
        let mut pixels = vec![0; (width * height * 3) as usize];
        draw_mutants(scan, BitMapBackend::with_buffer(&mut pixels, SIZE).into_drawing_area())?;
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.write_header()?.write_image_data(&pixels)?;
        Ok(bytes)
    }
}
