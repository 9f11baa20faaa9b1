//! Long computations. A job holds all that it needs, so another thread or worker can run it.

use std::sync::atomic::{AtomicU64, Ordering};

use refugium_animals::Task;
use refugium_genome::Genome;
use refugium_render::image::encode_png;
use refugium_scenario::config::parse_habitat;
use refugium_scenario::presets::Preset;
use refugium_scenario::resources::{BuiltInResources, Draw};
use refugium_scenario::{Error, Result};
use refugium_simulation::run::Run;
use refugium_workshop::contest::CancellationToken;
use refugium_workshop::habitat::Habitat;
use refugium_workshop::tasks::find_performed_tasks;
use serde::{Deserialize, Serialize};

use crate::analysis::Analysis;
use crate::message::Response;
use crate::wire::Answer;

/// Progress is reported at most this often in all.
const MAX_PROGRESS_REPORTS: u64 = 200;
/// A thumbnail is taken after about this many turns, which is a fraction of a second.
const MAX_THUMBNAIL_TURNS: u64 = 20_000_000;

/// Runs the jobs of one request, apart from the world, until that request is cancelled.
pub trait JobRunner {
    async fn run_job(&self, job: Job) -> Result<Response>;
}

#[derive(Serialize, Deserialize)]
pub enum Job {
    Analysis(Box<Analysis>),
    Thumbnail {
        preset: String,
    },
    /// Responds with the names of each genome's logic tasks.
    Tasks {
        habitat: String,
        genomes: Vec<Genome>,
    },
}

impl Job {
    /// Such jobs should run one at a time, which leaves a core to the world.
    pub fn is_background(&self) -> bool {
        !matches!(self, Job::Analysis(_))
    }

    /// Whether it uses every thread of the current rayon pool.
    pub fn is_parallel(&self) -> bool {
        matches!(self, Job::Analysis(analysis) if analysis.is_parallel())
    }

    /// `send_line` gets the lines of progress that precede the response's body.
    pub fn run(self, cancellation: &CancellationToken, send_line: &(dyn Fn(Vec<u8>) + Sync)) -> Response {
        let completed_count = AtomicU64::new(0);
        let on_progress = |part_count: u64| {
            let done = completed_count.fetch_add(1, Ordering::Relaxed) + 1;
            if done.is_multiple_of(part_count.div_ceil(MAX_PROGRESS_REPORTS)) {
                send_line(Answer::<()>::Progress(done as f32 / part_count as f32).to_line());
            }
        };
        let result = match self {
            Job::Analysis(analysis) => Ok(analysis.run(cancellation, &on_progress)),
            Job::Thumbnail { preset } => render_thumbnail(&preset),
            Job::Tasks { habitat, genomes } => list_tasks(&habitat, &genomes),
        };
        result.unwrap_or_else(Response::from)
    }
}

/// `name` is as a genebank has it.
pub(crate) fn build_named_habitat(name: &str) -> Result<Habitat> {
    let config = parse_habitat(name)?.ok_or_else(|| Error::input(format!("`{name}` is no habitat")))?;
    Habitat::from_config(&config, &BuiltInResources)
}

fn list_tasks(habitat: &str, genomes: &[Genome]) -> Result<Response> {
    let habitat = build_named_habitat(habitat)?;
    let mut names: Vec<Vec<&str>> = Vec::new();
    for genome in genomes {
        names.push(find_performed_tasks(genome, &habitat)?.iter().map(Task::name).collect());
    }
    Ok(Response::from_json(&names))
}

fn render_thumbnail(preset: &str) -> Result<Response> {
    let mut config = Preset::find(preset)?.to_config();
    config.set_seed(1)?;
    let mut run = Run::from_config(&config, &BuiltInResources, Draw::Founders, 0)?;
    let last_tick = if run.world().animals().is_some() { 60_000 } else { 400 };
    while run.tick() < last_tick && run.sample().turns < MAX_THUMBNAIL_TURNS && !run.is_dead() {
        run.advance_to(run.tick() + last_tick / 100);
    }
    // Until its first event, a preset looks like the one that it is built on.
    if let Some(tick) = run.scenario().events.first().map(|event| event.tick) {
        run.advance_to(tick + tick / 10);
    }
    Ok(Response::new("image/png", encode_png(run.world())?))
}
