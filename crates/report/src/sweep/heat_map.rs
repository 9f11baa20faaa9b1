//! Outcomes over two settings at once.

use schemars::JsonSchema;
use serde::Serialize;

use super::design::{Design, Factor};
use super::estimate::Moments;
use super::table::Quantity;

/// Beyond this, neighbouring values are pooled.
const MAX_SIDE: usize = 48;
/// The most values of a third setting that get maps of their own.
const MAX_LAYERS: usize = 12;
/// For one quantity, over all layers.
const MAX_CELLS: usize = MAX_SIDE * MAX_SIDE;
/// Pairs are formed among this many settings: those with the most values.
const MAX_FACTORS: usize = 4;

/// The maps over one pair of settings.
#[derive(Serialize, JsonSchema)]
pub struct SettingPair {
    x: HeatMapAxis,
    y: HeatMapAxis,
    /// A third setting, each of whose values has its own map. Its name is empty if there is none.
    layers: HeatMapAxis,
    /// The settings that the outcomes are pooled over.
    pooled: Vec<String>,
    maps: Vec<HeatMap>,
}

#[derive(Serialize, JsonSchema)]
struct HeatMapAxis {
    setting: String,
    values: Vec<String>,
}

/// One quantity, as the runs ended.
#[derive(Serialize, JsonSchema)]
struct HeatMap {
    #[serde(flatten)]
    quantity: Quantity,
    /// By layer, then by `y`, then by `x`. Null where no run has the figure.
    means: Vec<Option<f32>>,
    /// The runs in each of the `means`.
    run_counts: Vec<u64>,
}

/// `moments` is by combination, then by quantity. The pair with the most values comes first.
pub fn build_setting_pairs(
    design: &Design,
    quantities: &[Quantity],
    moments: &[Vec<Moments>],
) -> Vec<SettingPair> {
    let mut factors: Vec<&Factor> = design.factors.iter().collect();
    factors.sort_by_key(|factor| std::cmp::Reverse(factor.len()));
    let mut pairs = Vec::new();
    for y_index in 1..factors.len().min(MAX_FACTORS) {
        for x_index in 0..y_index {
            let mut others = factors.clone();
            let y = others.remove(y_index);
            let x = others.remove(x_index);
            pairs.push(build_pair(x, y, others, quantities, moments));
        }
    }
    pairs
}

fn build_pair(
    x_factor: &Factor,
    y_factor: &Factor,
    mut others: Vec<&Factor>,
    quantities: &[Quantity],
    moments: &[Vec<Moments>],
) -> SettingPair {
    let x = x_factor.group_values(MAX_SIDE);
    let y = y_factor.group_values(MAX_SIDE);
    let cells_per_layer = x.names.len() * y.names.len();
    let constant = Factor::new_constant(moments.len());
    let fits = |other: &&Factor| other.len() <= MAX_LAYERS && other.len() * cells_per_layer <= MAX_CELLS;
    let layer_factor = others.iter().position(fits).map_or(&constant, |index| others.remove(index));
    let layers = layer_factor.group_values(MAX_LAYERS);

    let mut maps = Vec::new();
    for (quantity_index, quantity) in quantities.iter().enumerate() {
        let mut cells = vec![Moments::default(); layers.names.len() * cells_per_layer];
        for (index, moments) in moments.iter().enumerate() {
            let row_index = layers.indices[index] * y.names.len() + y.indices[index];
            cells[row_index * x.names.len() + x.indices[index]].merge(&moments[quantity_index]);
        }
        if cells.iter().any(Moments::is_positive) {
            maps.push(HeatMap {
                quantity: quantity.clone(),
                means: cells.iter().map(Moments::get_mean).collect(),
                run_counts: cells.iter().map(|cell| cell.count).collect(),
            });
        }
    }
    SettingPair {
        x: HeatMapAxis { setting: x_factor.name.clone(), values: x.names },
        y: HeatMapAxis { setting: y_factor.name.clone(), values: y.names },
        layers: HeatMapAxis { setting: layer_factor.name.clone(), values: layers.names },
        pooled: others.iter().map(|other| other.name.clone()).collect(),
        maps,
    }
}
