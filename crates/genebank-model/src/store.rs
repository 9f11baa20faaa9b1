//! The interface of a genebank, wherever it is stored.

use std::time::Duration;

use refugium_genome::SpeciesId;

use crate::draw::{DrawOptions, Founder, MAX_DRAW, SampledSpecies, draw_founders, tie_break_hash};
use crate::entry::{Entry, EntryPage};
use crate::error::{ErrorKind, Result};
use crate::label::{Label, LabelEdit};
use crate::query::{MAX_PAGE, Page, Query};
use crate::report::{Batch, WriteStats};
use crate::species::{Habitat, Leaderboard, Species};
use crate::status::DeliveryStatus;

/// Every write is idempotent, so it can be retried.
pub trait Store: Send + Sync {
    /// Adds what the genebank lacks of `entries`, and waits for the result.
    fn merge_entries(&self, entries: &[Entry]) -> Result<WriteStats>;

    /// Replaces a species' label.
    fn set_label(&self, id: SpeciesId, label: &Label) -> Result<()>;

    /// Returns up to `count` of the species with the fewest extinctions; `seed` breaks ties.
    fn list_least_extinct(&self, habitat: &str, seed: u64, count: usize) -> Result<Vec<Species>>;

    fn get_page(&self, query: &Query) -> Result<Page>;

    /// Returns the one species, of any habitat, whose nickname, name, name prefix or identity is `name`.
    fn find_species(&self, habitat: &str, name: &str) -> Result<Species>;

    /// Returns the species and its ancestors, nearest first, at most `limit` in total.
    fn get_lineage(&self, habitat: &str, id: SpeciesId, limit: usize) -> Result<Vec<Species>>;

    /// Largest first.
    fn list_habitats(&self) -> Result<Vec<Habitat>>;

    fn get_leaderboard(&self, habitat: &str, limit: usize) -> Result<Leaderboard>;

    /// Returns one page of the genebank's contents. `after` is 0 for the first page.
    fn get_entries(&self, after: i64) -> Result<EntryPage>;

    /// Makes reports durable. A remote genebank may receive them later.
    fn submit_batches(&self, batches: &[Batch]) -> Result<WriteStats> {
        self.merge_entries(&batches.iter().flat_map(Batch::to_entries).collect::<Vec<_>>())
    }

    /// Waits until queued reports are delivered, or none has been for `idle_timeout`. Returns what
    /// deliveries have changed since the previous call.
    fn wait_for_delivery(&self, _idle_timeout: Duration) -> Result<WriteStats> {
        Ok(WriteStats::default())
    }

    /// Returns the state of the submitted reports, without I/O.
    fn get_delivery_status(&self) -> DeliveryStatus {
        DeliveryStatus::default()
    }

    /// Applies `edit` to the species' current label.
    fn edit_label(&self, id: SpeciesId, edit: &LabelEdit) -> Result<()> {
        self.set_label(id, &edit.apply_to(self.find_species("", &id.to_hex())?.label()))
    }

    /// Adds the `founders` that `habitat` lacks.
    fn insert_founders(&self, habitat: &str, founders: &[Founder]) -> Result<()> {
        let to_entry = |founder: &Founder| {
            let label = Label::sanitize(&founder.name, Some(&founder.author));
            Entry {
                family: Some(founder.genome.id()),
                ..Entry::added(habitat, founder.genome.clone(), label)
            }
        };
        self.merge_entries(&founders.iter().map(to_entry).collect::<Vec<_>>())?;
        Ok(())
    }

    /// Draws `options.count` species, and writes nothing. The `founders` that `habitat` lacks take part
    /// as if they had been inserted, and founders also fill a short draw.
    fn sample_species(
        &self,
        habitat: &str,
        options: DrawOptions,
        founders: &[Founder],
    ) -> Result<Vec<SampledSpecies>> {
        let mut candidates = Vec::new();
        for species in list_drawable_species(self, habitat, options)? {
            candidates.push((species.extinctions, SampledSpecies::from(species)));
        }
        for founder in find_missing_founders(self, habitat, founders)? {
            if options.allows_genome(&founder.genome) {
                candidates.push((0, founder));
            }
        }
        candidates.sort_by_cached_key(|(extinctions, species)| {
            (*extinctions, tie_break_hash(options.seed, species.genome.id().0))
        });
        let mut drawn: Vec<_> =
            candidates.into_iter().take(options.count).map(|(_, species)| species).collect();
        drawn.extend(draw_founders(DrawOptions { count: options.count - drawn.len(), ..options }, founders));
        Ok(drawn)
    }

    /// Returns the species and all its ancestors, nearest first.
    fn get_full_lineage(&self, habitat: &str, id: SpeciesId) -> Result<Vec<Species>> {
        let mut lineage = self.get_lineage(habitat, id, MAX_PAGE)?;
        while let Some(parent) = lineage.last().and_then(|species| species.parent) {
            lineage.extend(self.get_lineage(habitat, parent, MAX_PAGE)?);
        }
        Ok(lineage)
    }
}

/// Returns up to `options.count` of the least extinct species that `options` allows.
/// Filtering here, not in the query, works with a server of any version.
pub fn list_drawable_species(
    store: &(impl Store + ?Sized),
    habitat: &str,
    options: DrawOptions,
) -> Result<Vec<Species>> {
    let mut requested_count = options.count;
    loop {
        let mut candidates = store.list_least_extinct(habitat, options.seed, requested_count)?;
        let is_last_attempt = candidates.len() < requested_count || requested_count >= MAX_DRAW;
        candidates.retain(|species| options.allows_genome(&species.genome));
        if is_last_attempt || candidates.len() >= options.count {
            candidates.truncate(options.count);
            return Ok(candidates);
        }
        requested_count = MAX_DRAW.min(4 * requested_count);
    }
}

/// Returns the `founders` that `habitat` lacks, under the names that the genebank has for them.
fn find_missing_founders(
    store: &(impl Store + ?Sized),
    habitat: &str,
    founders: &[Founder],
) -> Result<Vec<SampledSpecies>> {
    let search_habitat = |text: String| {
        store.get_page(&Query { search: Some(text), limit: MAX_PAGE, ..Query::for_habitat(habitat) })
    };
    let Some(first_founder) = founders.first() else { return Ok(Vec::new()) };
    // One request usually finds them all.
    let page = search_habitat(first_founder.author.clone())?;
    let mut missing = Vec::new();
    for founder in founders {
        let id = founder.genome.id();
        let contains_founder = |page: &Page| page.species.iter().any(|species| species.id == id);
        if contains_founder(&page) || (page.total > 0 && contains_founder(&search_habitat(id.to_hex())?)) {
            continue;
        }
        missing.push(match store.find_species(habitat, &id.to_hex()) {
            Ok(species) if species.nickname.is_some() => species.into(),
            Err(error) if error.kind != ErrorKind::NotFound => return Err(error),
            _ => founder.into(),
        });
    }
    Ok(missing)
}
