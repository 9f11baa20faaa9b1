//! An assay of named competitors, with its conditions, as commands print it.

use refugium_scenario::{Error, Result};
use serde::Serialize;

use super::assay::{Assay, Effect, Fitness};
use super::options::AssayOptions;
use crate::ancestry::describe_nearest_ancestor;
use crate::contest::{CancellationToken, MAX_SQUARES};
use crate::habitat::Habitat;
use crate::subject::GenomeUnderTest;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    pub challenger: String,
    pub resident: String,
    #[serde(flatten)]
    pub fitness: Fitness,
    pub conditions: Conditions,
    pub summary: String,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Conditions {
    pub habitat: String,
    pub width: u32,
    pub height: u32,
    /// The mean size of the established populations.
    #[serde(rename = "animals")]
    pub animal_count: u64,
    pub generation_ticks: u64,
    /// With the value of `mutation` that was used.
    #[serde(flatten)]
    pub options: AssayOptions,
}

/// An [`Assay`] whose resident must be viable.
pub(crate) struct DescribedAssay {
    pub assay: Assay,
    pub conditions: Conditions,
    pub notes: Vec<String>,
}

/// Without a `resident`, the challenger meets its nearest known ancestor. As in a tournament, copying errors are
/// also on if the habitat's rate is not the default.
pub fn compare_fitness(
    challenger: &GenomeUnderTest,
    resident: Option<&GenomeUnderTest>,
    habitat: &Habitat,
    options: &AssayOptions,
    cancellation: &CancellationToken,
    on_progress: impl Fn(u64) + Sync,
) -> Result<Comparison> {
    let ancestor = challenger.ancestors.last().map(|it| GenomeUnderTest::new(&it.name, &it.genome));
    let Some(resident) = resident.or(ancestor.as_ref()) else {
        let error = Error::input(format!("no ancestor of `{}` is known", challenger.name));
        return Err(error.help("fitness is relative; name the resident too"));
    };
    let is_requested = options.mutation || habitat.explicit_mutation_rate() > 0.0;
    let options = AssayOptions { mutation: is_requested && habitat.rules().mutation_rate > 0.0, ..*options };
    let DescribedAssay { assay, conditions, mut notes } =
        DescribedAssay::establish(resident, habitat, &options, cancellation)?;
    notes.extend(challenger.describe_population());
    if ancestor.as_ref().is_some_and(|ancestor| ancestor.to_strain() == resident.to_strain()) {
        notes.extend(describe_nearest_ancestor(challenger));
    }
    let fitness = assay.measure_with_progress(&challenger.to_strain(), cancellation, on_progress)?;
    let (mut challenger, resident) = (challenger.name.clone(), resident.name.clone());
    if options.handicap > 0.0 {
        challenger += &format!(" with a handicap of {}", options.handicap);
    }
    let summary = match fitness.effect {
        Effect::Lethal => format!("{challenger} has no grandchildren in a population of {resident}."),
        Effect::Harmful => format!("{challenger} is less fit than {resident}."),
        Effect::Neutral if fitness.low == fitness.high => {
            format!("{challenger} and {resident} did exactly as well as each other.")
        }
        Effect::Neutral => format!("{challenger} and {resident} are too close to tell apart."),
        Effect::Beneficial => format!("{challenger} is fitter than {resident}."),
    };
    Ok(Comparison { challenger, resident, fitness, conditions, summary, notes })
}

impl DescribedAssay {
    pub fn establish(
        resident: &GenomeUnderTest,
        habitat: &Habitat,
        options: &AssayOptions,
        cancellation: &CancellationToken,
    ) -> Result<DescribedAssay> {
        let Some(assay) = Assay::establish(&resident.to_strain(), habitat, options, cancellation)? else {
            let message = format!(
                "a population of `{}` dies out or stalls in {}, so it has no generations to measure fitness by",
                resident.name, habitat.name
            );
            let help = "`check` says whether it breeds; if it fills the world and stalls, set rules.mortality=0.0001";
            return Err(Error::input(message).help(help));
        };
        let (width, height) = habitat.fit_size(MAX_SQUARES);
        let mut notes = habitat.describe_genebank_settings();
        if (width, height) != (habitat.setup.width, habitat.setup.height) {
            notes.push(format!(
                "The world is scaled down from {} × {}.",
                habitat.setup.width, habitat.setup.height
            ));
        }
        notes.extend(resident.describe_population());
        let dropped_count = options.rounds - assay.round_count();
        if dropped_count > 0 {
            notes.push(format!(
                "{} died out or stalled in {dropped_count} of {} rounds, which are left out.",
                resident.name, options.rounds
            ));
        }
        let conditions = Conditions {
            habitat: habitat.name.clone(),
            width,
            height,
            animal_count: assay.animal_count(),
            generation_ticks: assay.generation_ticks(),
            options: *options,
        };
        Ok(DescribedAssay { assay, conditions, notes })
    }
}
