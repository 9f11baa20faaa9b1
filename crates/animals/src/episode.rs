//! Episodes of species, and the events that a world reports about them.

use refugium_genome::{Genome, SpeciesId};
use serde::{Deserialize, Serialize};

/// A species' time in a world, from its first animal to the death of its last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Episode {
    /// Episodes are numbered from 1 as they begin, so a parent has a lower number than its child.
    pub id: u64,
    /// The episode of the first animal's parent; `None` if that animal was placed.
    pub parent: Option<u64>,
    pub genome: Genome,
    pub began: u64,
    pub ended: Option<u64>,
    pub population: u32,
    /// The most that were alive at once.
    pub peak: u32,
    /// How many have lived.
    pub animals: u64,
    /// The founder that it descends from.
    pub family: SpeciesId,
    /// Its nearest ancestor on record. This is worked out when the episode is saved.
    pub ancestor: Option<SpeciesId>,
    /// How many episodes lie between it and the animal that was placed.
    pub depth: u64,
    /// A place on the colour wheel, in 65,536ths of a turn, close to its parent's.
    pub hue: u16,
    /// It was drawn from the genebank or has been saved. Only such an episode scores.
    pub on_record: bool,
    pub saved: bool,
    pub succeeded: bool,
    /// It has been reported as part of the phylogeny.
    pub traced: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    pub tick: u64,
    pub kind: EventKind,
    /// The episode as it was just then.
    pub episode: Episode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EventKind {
    /// The episode joins the phylogeny: it was placed or saved, or is an ancestor of one that was saved.
    /// This comes after its parent's and before its other events. It may have ended already.
    Traced,
    /// It reached `save_at`, counting at most one of its placed animals.
    Saved,
    /// It reached `success_at`, counted in the same way.
    Succeeded,
    /// The last animal of a traced episode died. This scores if the episode is on record.
    Extinct,
    /// The last animal of a traced episode was removed, which never scores.
    Removed,
}
