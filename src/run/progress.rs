//! The progress bar and the messages on standard error.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use refugium_runner::job::{LookAheadStatus, Observer};
use refugium_scenario::format::{escape_control_chars, format_count, format_thousands};
use refugium_simulation::run::Run;
use refugium_simulation::season::SeasonEnd;

use super::summary::format_draw_from_offer;

/// The bar hides itself unless standard error is a terminal.
pub struct Progress {
    bar: ProgressBar,
    season: u64,
    look_ahead: Option<LookAheadStatus>,
    last_draw: Instant,
}

const REDRAW_INTERVAL: Duration = Duration::from_millis(200);

impl Default for Progress {
    fn default() -> Progress {
        Progress { bar: ProgressBar::no_length(), season: 0, look_ahead: None, last_draw: Instant::now() }
    }
}

impl Progress {
    fn print_line(&self, line: &str) {
        let _ = self.bar.suspend(|| writeln!(io::stderr(), "{line}"));
    }

    fn begin_season(&mut self, run: &Run, season: u64) {
        let ticks = run.scenario().ticks.finite();
        let template =
            if ticks.is_some() { "{bar:20} {eta:>3} left  {wide_msg}" } else { "{elapsed}  {wide_msg}" };
        self.bar.set_style(ProgressStyle::with_template(template).expect("a valid template"));
        self.bar.update(|state| {
            state.set_len(ticks.unwrap_or(u64::MAX));
            state.set_pos(run.tick());
        });
        self.bar.reset_eta();
        self.season = season;
    }
}

impl Observer for Progress {
    fn on_progress(&mut self, run: &Run, season: u64) {
        if self.last_draw.elapsed() < REDRAW_INTERVAL || self.bar.is_hidden() {
            return;
        }
        if self.season != season {
            self.begin_season(run, season);
        }
        let sample = run.sample();
        let mut message = if season > 1 || self.look_ahead.is_some() {
            format!("season {season}, ")
        } else {
            String::new()
        };
        message += &format!(
            "tick {}: {}",
            format_thousands(sample.tick),
            format_count(sample.population, sample.world.info().entity_name)
        );
        if let Some(animals) = sample.animals {
            message += &format!(
                ", {}, generation {:.0}",
                format_count(animals.species, "species"),
                animals.generation
            );
        }
        if let Some(LookAheadStatus { running_count, finished_count }) = self.look_ahead {
            message += &format!("; later seasons: {running_count} running, {finished_count} done");
        }
        self.bar.set_position(sample.tick);
        self.bar.set_message(message);
        self.last_draw = Instant::now();
    }

    fn on_look_ahead(&mut self, status: LookAheadStatus) {
        self.look_ahead = Some(status);
    }

    fn on_season_end(&mut self, end: &SeasonEnd, draw_from_command: Option<&str>) {
        let mut line = match &end.diagnosis {
            Some(diagnosis) => format!("Season {} {diagnosis}.", end.season),
            None => format!("Season {} reached tick {}.", end.season, format_thousands(end.sample.tick)),
        };
        if let (Some(leader), Some(animals)) = (&end.leader, end.sample.animals) {
            line += &format!(
                " {} ({} family) led at generation {:.0}.",
                leader.name, leader.family, animals.generation
            );
        }
        self.print_line(&line);
        if let Some(advice) = &end.advice {
            self.print_line(advice);
            draw_from_command
                .into_iter()
                .for_each(|command| self.print_line(&format_draw_from_offer(command)));
        }
    }

    fn on_warning(&mut self, message: &str) {
        let lines: Vec<_> = message.lines().map(escape_control_chars).collect();
        self.print_line(&format!("note: {}", lines.join("\n")));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
