//! Counts each species at every birth and death, and keeps as much ancestry as may still be reported.

use std::collections::HashMap;

use refugium_genome::{Genome, SpeciesId, Word};

use crate::episode::{Episode, Event, EventKind};
use crate::rewards::TaskFirst;
use crate::rules::Rules;
use crate::tasks::Task;
use crate::transitions::TransitionId;

/// A line of this many episodes with none saved is traced anyway, which bounds what is held in memory.
const LONGEST_UNTRACED_LINE: u64 = 1000;

/// Where an episode is stored. Entries are reused, and nothing that a user sees depends on them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct EpisodeIndex(u32);

#[derive(Clone, Default)]
pub(crate) struct Census {
    nodes: Vec<Node>,
    free: Vec<EpisodeIndex>,
    /// Only ever looked up, so its order decides nothing.
    living: HashMap<Genome, EpisodeIndex, foldhash::fast::FixedState>,
    pub episodes_begun: u64,
    pub events: Vec<Event>,
    /// Sorted by task.
    pub task_firsts: Vec<TaskFirst>,
}

#[derive(Clone)]
pub(crate) struct Node {
    pub episode: Episode,
    pub tag: i32,
    /// That of a newborn of this species, once it has been looked up.
    pub first_transition: TransitionId,
    /// The parent's node, for as long as this one or a descendant may need to report it.
    pub link: Option<EpisodeIndex>,
    /// How many links lead up from here.
    pub line: u64,
    /// How many of its living animals were placed rather than born.
    pub placed_count: u32,
    /// The nodes that link here, plus one while the episode lasts, and one for each task that it performed first.
    ref_count: u32,
}

impl EpisodeIndex {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Census {
    #[inline]
    pub fn node(&self, entry: EpisodeIndex) -> &Node {
        &self.nodes[entry.0 as usize]
    }

    #[inline]
    pub fn node_mut(&mut self, entry: EpisodeIndex) -> &mut Node {
        &mut self.nodes[entry.0 as usize]
    }

    pub fn species(&self) -> usize {
        self.living.len()
    }

    /// One more than the highest index of an entry.
    pub fn entries(&self) -> usize {
        self.nodes.len()
    }

    pub fn find(&self, genome: &Genome) -> Option<EpisodeIndex> {
        self.living.get(genome).copied()
    }

    pub fn clear_first_transitions(&mut self) {
        for node in &mut self.nodes {
            node.first_transition = TransitionId::default();
        }
    }

    /// The living, the tasks' first performers and the ancestors that they hold, oldest first.
    pub fn nodes(&self) -> Vec<&Node> {
        let mut nodes: Vec<_> = self.nodes.iter().filter(|node| node.ref_count > 0).collect();
        nodes.sort_unstable_by_key(|node| node.episode.id);
        nodes
    }

    /// Oldest first.
    pub fn living_nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes().into_iter().filter(|node| node.episode.ended.is_none())
    }

    /// The node's episode and its ancestors, up to the first that has been traced.
    pub fn untraced_line<'a>(&'a self, from: &'a Node) -> impl Iterator<Item = &'a Episode> {
        let parent = |node: &&Node| node.link.filter(|_| !node.episode.traced).map(|link| self.node(link));
        std::iter::successors(Some(from), parent).map(|node| &node.episode)
    }

    /// The episode that a child with these words belongs to, begun if need be.
    #[inline]
    pub fn episode_of_child(&mut self, words: &[Word], parent: EpisodeIndex, tick: u64) -> EpisodeIndex {
        let differences =
            |genome: &[Word]| genome.iter().zip(words).fold(0, |any, (a, b)| any | a.bits() ^ b.bits());
        let genome = self.node(parent).episode.genome.words();
        if genome.len() == words.len() && differences(genome) == 0 {
            return parent;
        }
        self.living.get(words).copied().unwrap_or_else(|| self.begin_mutant(words, parent, tick))
    }

    /// The episode that a placed animal belongs to, begun if need be.
    pub fn episode_of_placed(
        &mut self,
        genome: &Genome,
        family: Option<SpeciesId>,
        drawn: bool,
        tick: u64,
    ) -> EpisodeIndex {
        let entry = self.find(genome).unwrap_or_else(|| {
            let episode = self.next_episode(genome.clone(), family.unwrap_or_else(|| genome.id()), tick);
            let entry = self.insert(episode, None, 0);
            let node = self.node_mut(entry);
            // Steps of the golden angle keep any number of founders apart, which hashes would not.
            node.episode.hue = (node.episode.id as u16).wrapping_mul(25_033);
            entry
        });
        self.node_mut(entry).episode.on_record |= drawn;
        self.trace(entry, tick);
        entry
    }

    /// The episode for an animal that another census counts too, begun if need be.
    pub fn episode_of_transfer(&mut self, theirs: &Episode) -> EpisodeIndex {
        self.find(&theirs.genome).unwrap_or_else(|| {
            let episode = self.next_episode(theirs.genome.clone(), theirs.family, theirs.began);
            self.insert(episode, None, 0)
        })
    }

    /// Of a species' placed animals, at most one counts towards `save_at` and `success_at`.
    #[inline]
    pub fn count_arrival(&mut self, entry: EpisodeIndex, is_placed: bool, rules: &Rules, tick: u64) {
        let Node { episode, placed_count, .. } = self.node_mut(entry);
        *placed_count += is_placed as u32;
        episode.population += 1;
        episode.animals += 1;
        episode.peak = episode.peak.max(episode.population);
        let scoring_count = episode.population - placed_count.saturating_sub(1);
        let saves = !episode.saved & (scoring_count >= rules.save_at);
        let succeeds = !episode.succeeded & (scoring_count >= rules.success_at);
        if saves {
            self.trace_and_unlink(entry, tick);
            let episode = &mut self.node_mut(entry).episode;
            (episode.saved, episode.on_record) = (true, true);
            self.report(entry, EventKind::Saved, tick);
        }
        if succeeds {
            self.node_mut(entry).episode.succeeded = true;
            self.report(entry, EventKind::Succeeded, tick);
        }
    }

    /// `ending` is reported if this was the last animal.
    #[inline]
    pub fn count_departure(&mut self, entry: EpisodeIndex, is_placed: bool, ending: EventKind, tick: u64) {
        let Node { episode, placed_count, .. } = &mut self.nodes[entry.0 as usize];
        *placed_count -= is_placed as u32;
        episode.population -= 1;
        if episode.population == 0 {
            episode.ended = Some(tick);
            self.living.remove(&episode.genome);
            if episode.traced {
                self.report(entry, ending, tick);
            }
            self.release_node(entry);
        }
    }

    /// Records that an animal of the episode has performed `task`. Returns whether it was the first.
    pub fn record_task(&mut self, entry: EpisodeIndex, task: Task, tick: u64) -> bool {
        let Err(index) = self.task_firsts.binary_search_by_key(&task, |first| first.task) else {
            return false;
        };
        // Its line of descent says which mutations led to the task.
        self.trace(entry, tick);
        // A summary names it, so its genome must outlast it.
        self.node_mut(entry).ref_count += 1;
        let episode = &self.node(entry).episode;
        self.task_firsts
            .insert(index, TaskFirst { task, tick, episode: episode.id, species: episode.genome.id() });
        true
    }

    /// Call it once the episodes have been inserted.
    pub fn restore_task_firsts(&mut self, task_firsts: Vec<TaskFirst>) {
        for first in &task_firsts {
            if let Some(node) = self.nodes.iter_mut().find(|node| node.episode.id == first.episode) {
                node.ref_count += 1;
            }
        }
        self.task_firsts = task_firsts;
    }

    pub fn insert(&mut self, episode: Episode, link: Option<EpisodeIndex>, line: u64) -> EpisodeIndex {
        let entry = self.free.pop().unwrap_or(EpisodeIndex(self.nodes.len() as u32));
        let lasts = episode.ended.is_none();
        if lasts {
            self.living.insert(episode.genome.clone(), entry);
        }
        if let Some(parent) = link {
            self.node_mut(parent).ref_count += 1;
        }
        let tag = episode.genome.tag();
        let first_transition = TransitionId::default();
        let node =
            Node { episode, tag, first_transition, link, line, placed_count: 0, ref_count: lasts as u32 };
        match self.nodes.get_mut(entry.0 as usize) {
            Some(free) => *free = node,
            None => self.nodes.push(node),
        }
        entry
    }

    #[cold]
    fn begin_mutant(&mut self, words: &[Word], parent: EpisodeIndex, tick: u64) -> EpisodeIndex {
        let genome = Genome::new(words).expect("a child is a part of a memory");
        let fresh = self.next_episode(genome, self.node(parent).episode.family, tick);
        let Node { episode: origin, line, .. } = self.node(parent);
        let line = if origin.on_record { 1 } else { line + 1 };
        let (hue, ancestor) = (origin.hue, origin.ancestor);
        let episode = Episode { parent: Some(origin.id), depth: origin.depth + 1, ancestor, ..fresh };
        let entry = self.insert(episode, Some(parent), line);
        let node = self.node_mut(entry);
        // From 5 to 22 degrees either way: far enough to see, near enough to look related.
        let shift = 900 + (node.tag >> 1) as u16 % 3100;
        node.episode.hue = if node.tag % 2 == 0 { hue.wrapping_add(shift) } else { hue.wrapping_sub(shift) };
        if line >= LONGEST_UNTRACED_LINE {
            self.trace_and_unlink(entry, tick);
        }
        entry
    }

    fn next_episode(&mut self, genome: Genome, family: SpeciesId, tick: u64) -> Episode {
        self.episodes_begun += 1;
        Episode {
            id: self.episodes_begun,
            parent: None,
            genome,
            began: tick,
            ended: None,
            population: 0,
            peak: 0,
            animals: 0,
            family,
            ancestor: None,
            depth: 0,
            hue: 0,
            on_record: false,
            saved: false,
            succeeded: false,
            traced: false,
        }
    }

    /// Reports the episode and those of its ancestors that are not yet in the phylogeny, oldest first.
    fn trace(&mut self, entry: EpisodeIndex, tick: u64) {
        let untraced: Vec<_> =
            self.line_from(entry).take_while(|&at| !self.node(at).episode.traced).collect();
        for &entry in untraced.iter().rev() {
            self.node_mut(entry).episode.traced = true;
            self.report(entry, EventKind::Traced, tick);
        }
    }

    /// Settles an episode's ancestry, after which it needs its ancestors no longer.
    #[cold]
    fn trace_and_unlink(&mut self, entry: EpisodeIndex, tick: u64) {
        let on_record = self.line_from(entry).skip(1).find(|&at| self.node(at).episode.on_record);
        if let Some(ancestor) = on_record.map(|at| self.node(at).episode.genome.id()) {
            self.node_mut(entry).episode.ancestor = Some(ancestor);
        }
        self.trace(entry, tick);
        let node = self.node_mut(entry);
        node.line = 0;
        if let Some(parent) = node.link.take() {
            self.release_node(parent);
        }
    }

    fn line_from(&self, entry: EpisodeIndex) -> impl Iterator<Item = EpisodeIndex> {
        std::iter::successors(Some(entry), |&at| self.node(at).link)
    }

    fn release_node(&mut self, entry: EpisodeIndex) {
        let mut next = Some(entry);
        while let Some(entry) = next {
            let node = self.node_mut(entry);
            node.ref_count -= 1;
            if node.ref_count > 0 {
                break;
            }
            next = node.link.take();
            self.free.push(entry);
        }
    }

    fn report(&mut self, entry: EpisodeIndex, kind: EventKind, tick: u64) {
        self.events.push(Event { tick, kind, episode: self.node(entry).episode.clone() });
    }
}
