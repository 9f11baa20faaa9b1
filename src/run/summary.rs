//! The closing summary, for someone who has not read the manual.

use std::cmp::Reverse;
use std::io::{Result, Write};

use refugium_runner::bank::BankLocation;
use refugium_runner::job::{Job, JobResult};
use refugium_runner::output_directory::snapshot_archive::SnapshotArchive;
use refugium_scenario::format::{
    escape_control_chars, format_command_line, format_count, format_percent, format_thousands,
};
use refugium_scenario::presets::Preset;
use refugium_scenario::resources::Draw;
use refugium_simulation::season::StopReason;
use refugium_simulation::summary::Summary;

const MAX_LISTED_TASKS: usize = 10;

pub fn write_summary(result: &JobResult, job: &Job, out: &mut dyn Write) -> Result<()> {
    let summary = &result.summary;
    write_opening(result, out)?;
    write_population(summary, out)?;
    write_tasks(summary, out)?;
    write_regions(summary, out)?;
    write_births_and_deaths(summary, out)?;
    if summary.sample.animals.is_some() {
        write_genebank(result, job, out)?;
    }
    if let Some(diagnosis) = &summary.diagnosis {
        writeln!(out, "\nThe world {diagnosis}.\n{}", result.advice.as_ref().unwrap_or(&diagnosis.advice))?;
    }
    if let Some(command) = &result.draw_from_command {
        writeln!(out, "\n{}", format_draw_from_offer(command))?;
    }
    if let Some(directory) = &result.output_directory {
        let path = directory.display().to_string();
        writeln!(out, "\nThe records are in {}.", escape_control_chars(&path))?;
    }
    if let Some(archive) = &result.archive {
        let snapshots =
            format_count(SnapshotArchive::list_paths(&archive.directory).len() as u64, "snapshot");
        let path = escape_control_chars(&archive.directory.display().to_string());
        writeln!(out, "{path} holds {snapshots}; to replay one, run it with --reseed N.")?;
    }
    if let Some(path) = result.output_directory.as_ref().or(job.save.as_ref().filter(|_| result.is_saved)) {
        write_continue_command(&path.display().to_string(), result, job, out)?;
    }
    writeln!(
        out,
        "\nTo reproduce this world (checksum {}):\n  {}",
        summary.checksum,
        escape_control_chars(&result.reproduce)
    )
}

pub fn format_draw_from_offer(command: &str) -> String {
    format!("To take its species to a world that keeps evolving:\n  {}", escape_control_chars(command))
}

fn write_continue_command(source: &str, result: &JobResult, job: &Job, out: &mut dyn Write) -> Result<()> {
    // Without the dot, a directory called `meadow` would be taken for the preset.
    let is_ambiguous = source.starts_with('-') || Preset::find(source).is_ok();
    let mut words = vec!["run".into(), if is_ambiguous { format!("./{source}") } else { source.to_owned() }];
    let mut flag = |name: &str, value: String| words.extend([name.into(), value]);
    match (result.summary.stopped_because, result.last_season) {
        (StopReason::Interrupted, seasons) => {
            seasons.into_iter().for_each(|it| flag("--seasons", it.to_string()))
        }
        (_, Some(_)) => flag("--seasons", "forever".into()),
        (StopReason::DiedOut, None) => return Ok(()),
        (_, None) => flag("--ticks", "forever".into()),
    }
    if result.output_directory.is_none() {
        flag("--save", source.into());
        if result.world_count > 1 {
            flag("--worlds", result.world_count.to_string());
        }
    }
    if job.draw == Some(Draw::Founders) && result.last_season.is_some() {
        flag("--draw", "founders".into());
    }
    if job.bank.was_given() {
        flag("--bank", job.bank.to_string());
    }
    writeln!(out, "\nTo continue:\n  {}", escape_control_chars(&format_command_line(&words)))
}

fn write_opening(result: &JobResult, out: &mut dyn Write) -> Result<()> {
    let Summary { sample, width, height, seed, reseeds, seconds, stopped_because, .. } = &result.summary;
    let world = sample.world.info().title;
    let season = result.last_season.map(|_| format!("season {}, ", result.season)).unwrap_or_default();
    let ran = if *stopped_because == StopReason::Interrupted { "was interrupted after" } else { "ran" };
    let ticks = format_count(sample.tick, "tick");
    let mut seeds = format!("seed {seed}");
    if let Some(reseed) = reseeds.last() {
        seeds += &format!(", reseeded with {} at tick {}", reseed.seed, format_thousands(reseed.tick));
    }
    writeln!(out, "{world} ({season}{width} x {height}, {seeds}) {ran} {ticks} in {seconds:.1} s.\n")
}

fn write_population(Summary { sample, leaders, .. }: &Summary, out: &mut dyn Write) -> Result<()> {
    write!(out, "Alive     {}", format_count(sample.population, sample.world.info().entity_name))?;
    if let Some(animals) = sample.animals.filter(|_| sample.population > 0) {
        let (species, generation) =
            (format_count(animals.species, "species"), format_thousands(animals.generation.round() as u64));
        write!(out, " of {species}, on average {generation} generations from their founders")?;
    }
    sample.mature.map_or(Ok(()), |mature| write!(out, ", {} of them mature", format_thousands(mature)))?;
    writeln!(out)?;
    for (index, leader) in leaders.iter().enumerate() {
        let origin = match &leader.nickname {
            Some(nickname) if *nickname == leader.family => format!("the founder {nickname}"),
            _ if leader.family == leader.name => "a founder".into(),
            _ if leader.since == 0 => format!("{} family, there from the start", leader.family),
            _ => format!("{} family, arose at tick {}", leader.family, format_thousands(leader.since)),
        };
        let (count, share) =
            (u64::from(leader.population), format_percent(leader.population.into(), sample.population));
        let (title, words) =
            (if index == 0 { "Leaders" } else { "" }, format_count(leader.words as u64, "word"));
        let width = format_thousands(leaders[0].population.into()).len();
        writeln!(
            out,
            "{title:<9} {}  {:>width$} ({share}), {words}, {origin}",
            leader.name,
            format_thousands(count)
        )?;
    }
    sample
        .food
        .map_or(Ok(()), |food| writeln!(out, "Food      {} on all squares together", format_thousands(food)))
}

fn write_tasks(Summary { sample, tasks, .. }: &Summary, out: &mut dyn Write) -> Result<()> {
    let Some(tasks) = tasks else { return Ok(()) };
    let mut tasks: Vec<_> = tasks.iter().collect();
    tasks.sort_by_key(|task| task.first_tick);
    let omitted_count = tasks.len().saturating_sub(MAX_LISTED_TASKS);
    let latest = if omitted_count > 0 { format!("; the latest {MAX_LISTED_TASKS}") } else { String::new() };
    if tasks.is_empty() {
        return writeln!(out, "Tasks     none performed yet");
    }
    writeln!(out, "Tasks     {} performed so far{latest}:", tasks.len())?;
    for task in &tasks[omitted_count..] {
        writeln!(
            out,
            "          {:<4}  first at tick {}, now by {} of the animals",
            task.name,
            format_thousands(task.first_tick),
            format_percent(task.performers, sample.population.max(1))
        )?;
    }
    Ok(())
}

fn write_regions(Summary { sample, regions, .. }: &Summary, out: &mut dyn Write) -> Result<()> {
    for (index, region) in regions.iter().enumerate() {
        let title = if index == 0 { "Regions" } else { "" };
        let population = format_count(region.population, sample.world.info().entity_name);
        write!(out, "{title:<9} {}: {population}", region.region)?;
        if let (Some(leader), Some(family)) = (region.leader, &region.leader_family) {
            write!(out, ", led by {leader} of the {family} family")?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn write_births_and_deaths(Summary { sample, .. }: &Summary, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "Births    {}", format_thousands(sample.births))?;
    let mut causes: Vec<_> = sample.deaths.by_cause().into_iter().filter(|&(_, count)| count > 0).collect();
    causes.sort_by_key(|&(_, count)| Reverse(count));
    if causes.is_empty() {
        writeln!(out, "Deaths    0")?;
    }
    for (index, &(cause, count)) in causes.iter().enumerate() {
        let how = match cause {
            "battle" => "lost a battle",
            "exhaustion" => "ran out of cputime (exhaustion)",
            "fault" => "ran, read or wrote outside their memory (fault)",
            "mortality" => "died by chance (mortality)",
            "starvation" => "starved",
            "eaten" => "were eaten",
            _ => "were removed by an event",
        };
        let width = format_thousands(causes[0].1).len();
        writeln!(
            out,
            "{:<9} {:>width$} {how}",
            if index == 0 { "Deaths" } else { "" },
            format_thousands(count)
        )?;
    }
    Ok(())
}

fn write_genebank(JobResult { summary, bank, .. }: &JobResult, job: &Job, out: &mut dyn Write) -> Result<()> {
    let Some(stats) = bank else {
        if *job.bank.location() == BankLocation::None {
            return writeln!(out, "Genebank  none, so nothing was recorded");
        }
        return writeln!(
            out,
            "Genebank  some reports could not be written to {}",
            escape_control_chars(&job.bank.to_string())
        );
    };
    let successes = if stats.successes == 1 {
        "1 success".into()
    } else {
        format!("{} successes", format_thousands(stats.successes))
    };
    let (saved, extinctions) =
        (format_count(stats.new_species, "new species"), format_count(stats.extinctions, "extinction"));
    writeln!(out, "Genebank  {saved} saved, {successes} (+1) and {extinctions} (-1)")?;
    writeln!(out, "          in {}", escape_control_chars(&job.bank.to_string()))?;
    let episode_counts = summary.episodes;
    if stats.queued > 0 {
        writeln!(
            out,
            "          {} wait on this machine; `refugium bank send` tries again",
            format_count(stats.queued, "report")
        )?;
    } else if stats.new_species + stats.successes + stats.extinctions == 0
        && episode_counts.succeeded + episode_counts.extinct > 0
    {
        writeln!(out, "          It had this run's scores already, and a run scores only once.")?;
    }
    if stats.refused > 0 {
        writeln!(
            out,
            "          The bank refused {}, which were set aside. `refugium bank send` tells why.",
            format_count(stats.refused, "report")
        )?;
    }
    if !summary.scoring {
        writeln!(out, "          Scoring ended when a rule changed.")?;
    }
    Ok(())
}
