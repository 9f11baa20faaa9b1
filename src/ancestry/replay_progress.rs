use indicatif::{ProgressBar, ProgressStyle};
use refugium_ancestry::phylogeny::ReplayProgress;

/// Shows a bar on a terminal if `work` replays a season.
pub fn run_with_replay_progress<T>(work: impl FnOnce(ReplayProgress) -> T) -> T {
    let style = ProgressStyle::with_template(
        "Replaying the season {wide_bar} tick {human_pos} of {human_len}, {eta} left",
    );
    let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
    let result = work(&|tick, last_tick| {
        bar.set_length(last_tick);
        bar.set_position(tick);
        Ok(())
    });
    bar.finish_and_clear();
    result
}
