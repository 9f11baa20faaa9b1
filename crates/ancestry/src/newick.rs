//! A phylogeny in the Newick format.

use std::collections::HashMap;
use std::fmt::Write;

use refugium_runner::records::rows::PhylogenyRow;

/// One tree with a node for each row, labelled as `Lomita-rusavex.17` with its species and `id`. A branch's length
/// is the ticks between the origins of its ends. Several roots get a common, unlabelled parent at tick 0.
///
/// `rows` is sorted by `id`, so parents come first. It does not recurse, so a tree may have any depth.
pub fn format_newick(rows: &[PhylogenyRow]) -> String {
    let mut indices = HashMap::new();
    let mut children = vec![Vec::new(); rows.len() + 1];
    let common_root = rows.len();
    for (index, row) in rows.iter().enumerate() {
        let parent = row.parent.and_then(|parent| indices.get(&parent).copied());
        children[parent.unwrap_or(common_root)].push(index);
        indices.insert(row.id, index);
    }
    let root = if let [only_root] = children[common_root][..] { only_root } else { common_root };

    let mut text = String::new();
    // Each open node, with how many of its children have been begun.
    let mut stack = vec![(root, 0)];
    while let Some((index, begun_count)) = stack.pop() {
        if let Some(&child) = children[index].get(begun_count) {
            text.push(if begun_count == 0 { '(' } else { ',' });
            stack.extend([(index, begun_count + 1), (child, 0)]);
            continue;
        }
        if begun_count > 0 {
            text.push(')');
        }
        if let Some(row) = rows.get(index) {
            let parent = stack.last().and_then(|&(parent, _)| rows.get(parent));
            let length = row.origin_time.saturating_sub(parent.map_or(0, |parent| parent.origin_time));
            write!(text, "{}.{}:{length}", row.genome.id(), row.id).expect("writing to memory");
        }
    }
    text + ";\n"
}

#[cfg(test)]
mod tests {
    use refugium_genome::assemble;
    use refugium_runner::recorded_run::RecordedRun;
    use refugium_runner::source::Source;
    use refugium_scenario::resources::Draw;

    use super::*;

    /// Each has an id, a parent and a tick of origin.
    fn build_rows(nodes: impl IntoIterator<Item = (u64, Option<u64>, u64)>) -> Vec<PhylogenyRow> {
        let snapshot = Source::open_habitat("animals").unwrap().start_run(Draw::Founders).unwrap();
        let mut row = RecordedRun::new(snapshot, None).unwrap().list_living_lines().remove(0);
        row.genome = assemble("nop 1").unwrap();
        let build_row = |(id, parent, origin_time)| {
            (row.id, row.parent, row.origin_time) = (id, parent, origin_time);
            row.clone()
        };
        nodes.into_iter().map(build_row).collect()
    }

    #[test]
    fn a_forest_is_one_tree_with_ticks_as_lengths() {
        let rows =
            build_rows([(1, None, 0), (2, None, 7), (3, Some(1), 10), (5, Some(3), 25), (8, Some(1), 30)]);
        let format = |rows| format_newick(rows).replace(&rows[0].genome.id().to_string(), "S");
        assert_eq!(format(&rows), "(((S.5:15)S.3:10,S.8:30)S.1:0,S.2:7);\n");
        assert_eq!(format(&rows[..1]), "S.1:0;\n");
    }

    #[test]
    fn depth_is_not_limited_by_the_stack() {
        let rows = build_rows((0..200_000_u64).map(|id| (id, id.checked_sub(1), id)));
        assert!(format_newick(&rows).starts_with(&"(".repeat(199_999)));
    }
}
