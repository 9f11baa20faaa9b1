//! The distribution of fitness effects, above each mutant's effect by position.

use std::error::Error;

use plotters::coord::Shift;
use plotters::prelude::*;
use refugium_scenario::format::escape_control_chars;
use refugium_workshop::mutants::{MutantScan, MutationKind};

pub(crate) const SIZE: (u32, u32) = (960, 760);
pub(crate) const FONT_FAMILY: &str = "sans-serif";
const LABEL_FONT: (&str, u32) = (FONT_FAMILY, 16);
const GRID_COLOR: RGBColor = RGBColor(230, 230, 230);
const HALF_BAR_WIDTH: f64 = 0.045;
const HALF_BIN_WIDTH: f64 = 0.05;

pub(crate) fn draw_mutants<B: DrawingBackend<ErrorType: 'static>>(
    scan: &MutantScan,
    root: DrawingArea<B, Shift>,
) -> Result<(), Box<dyn Error>> {
    root.fill(&WHITE)?;
    let title = format!("Fitness effects of {} one-step mutants of {}", scan.mutants.len(), scan.name);
    let body = root.margin(12, 0, 0, 0).titled(&escape_control_chars(&title), (FONT_FAMILY, 22))?;
    let (upper, lower) = body.split_vertically(SIZE.1 * 2 / 5);
    let max_center = scan.histogram.last().map_or(0.0, |bin| bin.center);
    draw_histogram(scan, &upper, max_center)?;
    draw_positions(scan, &lower, max_center + HALF_BIN_WIDTH)?;
    Ok(root.present()?)
}

fn draw_histogram<B: DrawingBackend<ErrorType: 'static>>(
    scan: &MutantScan,
    area: &DrawingArea<B, Shift>,
    max_center: f64,
) -> Result<(), Box<dyn Error>> {
    let max_total: usize = scan.histogram.iter().map(|bin| bin.counts.iter().sum()).max().unwrap_or(0);
    let mut chart =
        create_builder(area).build_cartesian_2d(-1.1..max_center + 0.1, 0..max_total * 11 / 10 + 1)?;
    let overflow = if max_center >= 1.0 { "; +1.0 includes all above" } else { "" };
    chart
        .configure_mesh()
        .disable_x_mesh()
        .light_line_style(TRANSPARENT)
        .bold_line_style(GRID_COLOR)
        .label_style(LABEL_FONT)
        .x_labels(14)
        .y_labels(6)
        .x_label_formatter(&format_coefficient)
        .x_desc(format!("Selection coefficient per generation (−1 is lethal{overflow})"))
        .y_desc("Mutants")
        .draw()?;
    for (index, summary) in scan.kinds.iter().enumerate() {
        let style = get_color(summary.kind).filled();
        let mut bars = Vec::new();
        for bin in scan.histogram.iter().filter(|bin| bin.counts[index] > 0) {
            let bottom: usize = bin.counts[..index].iter().sum();
            let top = bottom + bin.counts[index];
            bars.push(Rectangle::new(
                [(bin.center - HALF_BAR_WIDTH, bottom), (bin.center + HALF_BAR_WIDTH, top)],
                style,
            ));
        }
        let create_swatch = move |(x, y)| Rectangle::new([(x, y - 6), (x + 12, y + 6)], style);
        chart.draw_series(bars)?.label(summary.kind.name()).legend(create_swatch);
    }
    let position = SeriesLabelPosition::Coordinate(100, 0);
    Ok(chart
        .configure_series_labels()
        .position(position)
        .background_style(WHITE)
        .label_font(LABEL_FONT)
        .draw()?)
}

/// Points above `max_coefficient` are drawn at it.
fn draw_positions<B: DrawingBackend<ErrorType: 'static>>(
    scan: &MutantScan,
    area: &DrawingArea<B, Shift>,
    max_coefficient: f64,
) -> Result<(), Box<dyn Error>> {
    let x_range = -0.6..scan.word_count as f64 - 0.4;
    let mut chart = create_builder(area).build_cartesian_2d(x_range, -1.05..max_coefficient + 0.05)?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .bold_line_style(GRID_COLOR)
        .label_style(LABEL_FONT)
        .x_labels(scan.word_count.min(20))
        .x_label_formatter(&|position| format!("{:.0}", position.abs()))
        .y_label_formatter(&format_coefficient)
        .x_desc("Position in the genome (lines are 95% intervals)")
        .y_desc("Selection coefficient")
        .draw()?;
    for group in scan.mutants.chunk_by(|first, second| first.position == second.position) {
        for (index, mutant) in group.iter().enumerate() {
            let x = mutant.position as f64 + 0.7 * ((index as f64 + 0.5) / group.len() as f64 - 0.5);
            let (color, fitness) = (get_color(mutant.kind), mutant.fitness);
            let [point, low, high] = [fitness.selection_coefficient, fitness.low, fitness.high]
                .map(|coefficient| (x, coefficient.min(max_coefficient)));
            chart.draw_series([PathElement::new([low, high], color.mix(0.4))])?;
            chart.draw_series([Circle::new(point, 3, color.filled())])?;
        }
    }
    Ok(())
}

fn create_builder<'a, B: DrawingBackend>(area: &'a DrawingArea<B, Shift>) -> ChartBuilder<'a, 'static, B> {
    let mut builder = ChartBuilder::on(area);
    builder.margin(16).x_label_area_size(48).y_label_area_size(64);
    builder
}

fn format_coefficient(coefficient: &f64) -> String {
    if coefficient.abs() < 1e-9 { "0".into() } else { format!("{coefficient:+.1}") }
}

/// From Okabe and Ito's palette for colour-blind readers.
fn get_color(kind: MutationKind) -> RGBColor {
    match kind {
        MutationKind::Substitution => RGBColor(0, 114, 178),
        MutationKind::Insertion => RGBColor(230, 159, 0),
        MutationKind::Deletion => RGBColor(0, 158, 115),
        MutationKind::Duplication => RGBColor(204, 121, 167),
    }
}
