//! The living, and the records, as columns.

use std::collections::HashMap;

use refugium_animals::{self as animals, Episode};
use refugium_genebank_model::draw::SampledSpecies;
use refugium_runner::recorded_run::RecordedRun;
use refugium_runner::records::rows::{EarlierRows, PhylogenyRow};
use refugium_runner::records::stats::StatValue;
use refugium_scenario::{Error, Result};
use refugium_simulation::leader::rank_species;
use refugium_simulation::run::Run;

use crate::columns::{Column, Columns, columns};
use crate::genome::Genome;

pub fn animals(run: &Run) -> Result<Columns> {
    let world = animal_world(run)?;
    let name = |episode: &Episode| (episode.id, episode.genome.id().to_string());
    let names: HashMap<_, _> = world.episodes().into_iter().map(name).collect();
    let animals: Vec<_> = world.animals().collect();
    Ok(columns!(animals, |it| {
        id: it.id(),
        x: it.square().x,
        y: it.square().y,
        facing: it.facing() as u32,
        cputime: it.cputime(),
        born: it.born(),
        generation: it.generation(),
        children: it.children(),
        parent: it.parent(),
        episode: world.episode_of(*it).id,
        species: names[&world.episode_of(*it).id].clone(),
        tasks: it.tasks().len(),
    }))
}

pub fn cells(run: &Run) -> Result<Columns> {
    let no_cells = || Error::input("this world has no cells").help("animals() lists what lives in it");
    let world = run.world().cells().ok_or_else(no_cells)?;
    let cells: Vec<_> = world.cells(world.area()).collect();
    Ok(columns!(cells, |it| { x: it.x, y: it.y, countdown: it.countdown, hunger: it.hunger }))
}

pub fn species(run: &Run) -> Result<Columns> {
    animal_world(run)?;
    let episodes = rank_species(run.into());
    let mut names = HashMap::new();
    let mut name_of = |id| names.entry(id).or_insert_with(|| run.scenario().get_display_name(id)).clone();
    let mut genome = |episode: &Episode| {
        let id = episode.genome.id();
        // Only an animal that was placed can have a nickname.
        let name = if episode.parent.is_none() { name_of(id) } else { id.to_string() };
        let (genome, family) = (episode.genome.clone(), episode.family);
        Genome::from(SampledSpecies { genome, name, family, family_name: name_of(family) })
    };
    let rows: Vec<_> = episodes.into_iter().map(|episode| (episode, genome(episode))).collect();
    Ok(columns!(rows, |it| {
        episode: it.0.id,
        species: it.1.species(),
        family: it.1.family(),
        population: it.0.population,
        peak: it.0.peak,
        began: it.0.began,
        depth: it.0.depth,
        genome_length: it.0.genome.words().len(),
        genome: it.1.clone(),
    }))
}

pub fn stats(recorded: &RecordedRun) -> Result<Columns> {
    let rows = recorded.list_rows(|tables| &tables.stats);
    let mut columns = Columns::default();
    // Column 0 is the season.
    for (index, name) in recorded.list_stats_columns().into_iter().enumerate().skip(1) {
        let values = rows.iter().map(|row| row[index].to_f64());
        let column = match rows[0][index] {
            StatValue::Mean(_) => Column::Real(values.collect()),
            StatValue::Count(_) => values.map(|count| count as i64).collect(),
        };
        columns.0.push((name.into(), column));
    }
    Ok(columns)
}

pub fn clades(recorded: &RecordedRun) -> Result<Columns> {
    let rows = recorded.list_rows(|tables| &tables.clades);
    Ok(columns!(rows, |it| { tick: it.tick, episode: it.episode, population: it.population }))
}

pub fn resolution(recorded: &RecordedRun) -> Result<Columns> {
    let rows = recorded.list_rows(|tables| &tables.resolution);
    Ok(columns!(rows, |it| {
        tick: it.tick,
        every: it.every,
        min_peak: it.min_peak,
        earlier_rows: String::from(match it.earlier_rows {
            EarlierRows::Complete => "complete",
            EarlierRows::Deleted => "deleted",
            EarlierRows::Thinned => "thinned",
        }),
    }))
}

pub fn abundance(recorded: &RecordedRun) -> Result<Columns> {
    let rows = recorded.list_rows(|tables| &tables.abundance);
    Ok(columns!(rows, |it| {
        tick: it.tick,
        episode: it.episode,
        species: it.species.clone(),
        population: it.population,
    }))
}

pub fn events(recorded: &RecordedRun) -> Result<Columns> {
    let rows = recorded.list_rows(|tables| &tables.events);
    Ok(columns!(rows, |it| {
        tick: it.tick,
        event: it.event.clone(),
        count: it.count,
        score: it.score,
        episode: it.episode,
        species: it.species.clone(),
        detail: it.detail.clone(),
    }))
}

pub fn phylogeny(recorded: &RecordedRun) -> Result<Columns> {
    let mut rows = recorded.list_rows(|tables| &tables.phylogeny);
    rows.sort_unstable_by_key(|row| row.id);
    Ok(build_phylogeny_columns(&rows))
}

pub fn build_phylogeny_columns(rows: &[PhylogenyRow]) -> Columns {
    columns!(rows, |it| {
        id: it.id,
        ancestor_list: it.format_ancestor_list(),
        parent: it.parent,
        origin_time: it.origin_time,
        destruction_time: it.destruction_time,
        peak: it.peak,
        species: it.species.clone(),
        family: it.family.clone(),
        population: it.population,
        animals: it.animals,
        depth: it.depth,
        hue: it.hue,
        genome_length: it.genome_length,
        genome: Genome::unnamed(it.genome.clone()),
    })
}

pub fn persistence(recorded: &RecordedRun) -> Result<Columns> {
    let rows = recorded.list_rows(|tables| &tables.persistence);
    Ok(columns!(rows, |it| {
        tick: it.tick,
        generation: Some(it.generation),
        filter_tick: it.filter_tick,
        filter_generations: Some(it.filter_generations),
        line: it.line,
        parent_line: it.parent_line.map(u64::from),
        species: it.species.clone(),
        family: it.family.clone(),
        population: it.population,
        descendants: it.descendants,
        genome: Genome::unnamed(it.genome.clone()),
    }))
}

fn animal_world(run: &Run) -> Result<&animals::World> {
    let no_animals =
        || Error::input("the cell world has no animals or species").help("cells() lists its cells");
    run.world().animals().ok_or_else(no_animals)
}

pub fn tasks(recorded: &RecordedRun) -> Result<Columns> {
    let rows = recorded.list_rows(|tables| &tables.tasks);
    Ok(columns!(rows, |it| {
        tick: it.tick,
        task: it.task.clone(),
        performers: it.performers,
        first_tick: it.first_tick,
    }))
}

pub fn regions(recorded: &RecordedRun) -> Result<Columns> {
    let rows = recorded.list_rows(|tables| &tables.regions);
    Ok(columns!(rows, |it| {
        tick: it.tick,
        region: it.region.clone(),
        population: it.population,
        food: it.food,
        species: it.species,
        endemic: it.endemic,
        generation: it.generation,
        genome_length: it.genome_length,
        tasks: it.tasks,
        leader: it.leader.clone(),
        leader_population: it.leader_population,
        leader_family: it.leader_family.clone(),
    }))
}

pub fn families(recorded: &RecordedRun) -> Result<Columns> {
    let rows = recorded.list_rows(|tables| &tables.families);
    Ok(columns!(rows, |it| {
        tick: it.tick,
        family: it.family.clone(),
        population: it.population,
        species: it.species,
    }))
}
