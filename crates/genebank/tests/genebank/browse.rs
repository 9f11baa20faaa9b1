use std::cmp::Reverse;

use refugium_genebank_model::entry::Entry;
use refugium_genebank_model::error::ErrorKind;
use refugium_genebank_model::label::Label;
use refugium_genebank_model::report::Outcome::*;

use crate::*;

#[test]
fn pages_agree_with_sorting_and_filtering_everything() {
    let Scratch { bank, .. } = &scratch();
    bank.insert_founders(HABITAT, &founders(12)).unwrap();
    bank.submit_batches(&[Batch {
        habitat: "other".into(),
        ..batch("a", (250..400).map(|n| report(Saved, n)))
    }])
    .unwrap();
    for (run, outcome, step) in [("a", Saved, 1), ("b", Extinct, 2), ("c", Extinct, 3), ("d", Succeeded, 5)] {
        bank.submit_batches(&[batch(
            run,
            (0..300).step_by(step).map(|n| child(outcome, n, 1_000_000 + n % 2)),
        )])
        .unwrap();
    }
    for sort in [Sort::Successes, Sort::Extinctions, Sort::Newest, Sort::Oldest, Sort::Name] {
        let mut sorted = everything(bank);
        assert_eq!(sorted.len(), 312);
        if matches!(sort, Sort::Newest | Sort::Successes) {
            sorted.reverse();
        }
        match sort {
            Sort::Successes => sorted.sort_by_key(|species| Reverse(species.successes)),
            Sort::Extinctions => sorted.sort_by_key(|species| species.extinctions),
            Sort::Name => sorted.sort_by_key(|species| species.name.clone()),
            Sort::Newest | Sort::Oldest => {}
        }
        for search in ["", "F", "r", "zo", "der 1", "%"] {
            for parent in [None, Some(genome(1_000_001).id())] {
                let folded = search.to_lowercase();
                let matches = |species: &&Species| {
                    let labelled = species
                        .nickname
                        .iter()
                        .chain(&species.author)
                        .any(|t| t.to_lowercase().contains(&folded));
                    (labelled || species.name.to_lowercase().starts_with(&folded))
                        && (parent.is_none() || species.parent == parent)
                };
                let query = Query {
                    search: Some(search.into()),
                    parent,
                    sort,
                    limit: 7,
                    ..Query::for_habitat(HABITAT)
                };
                assert!(all_pages(bank, query.clone()).iter().eq(sorted.iter().filter(matches)), "{query:?}");
            }
        }
    }
}

#[test]
fn a_species_is_found_by_any_of_its_names() {
    let Scratch { bank, .. } = &scratch();
    bank.submit_batches(&[batch("a", (0..50).map(|n| report(Saved, n)))]).unwrap();
    let (id, name) = (genome(7).id(), genome(7).id().to_string());
    let label =
        Label { nickname: Some("Élan".into()), author: None, tags: vec!["fast".into(), "shy".into()] };
    bank.set_label(id, &label).unwrap();
    bank.set_label(genome(8).id(), &Label::sanitize(&name, None)).unwrap();
    for text in [&name, &name.to_uppercase(), &name[..8], &id.to_hex(), "élan"] {
        assert_eq!(bank.find_species("", text).unwrap().genome, genome(7), "{text}");
    }
    assert_eq!(species(bank, 7).label(), label);
    assert_eq!(
        all_pages(bank, Query { search: Some("SHY".into()), ..Query::for_habitat(HABITAT) }),
        [species(bank, 7)]
    );
    assert_eq!(bank.find_species("", &name[..3]).unwrap_err().kind, ErrorKind::NotFound);
    assert_eq!(bank.find_species("", "élam").unwrap_err().help.unwrap(), "did you mean `Élan`?");
}

#[test]
fn a_shared_nickname_lists_its_bearers() {
    let Scratch { bank, .. } = &scratch();
    bank.merge_entries(&[1, 2].map(|n| Entry::added(HABITAT, genome(n), Label::sanitize("hunter", None))))
        .unwrap();
    let error = bank.find_species("", "hunter").unwrap_err().to_string();
    assert!([1, 2].iter().all(|&n| error.contains(&genome(n).id().to_string())), "{error}");
}

#[test]
fn requests_past_the_limits_are_refused() {
    let Scratch { bank, .. } = &scratch();
    assert!(
        bank.get_page(&Query { limit: usize::MAX, ..Query::for_habitat(HABITAT) })
            .unwrap_err()
            .is_bad_input()
    );
    assert!(
        bank.get_page(&Query { after: Some("x".into()), ..Query::for_habitat(HABITAT) })
            .unwrap_err()
            .is_bad_input()
    );
    assert!(bank.list_least_extinct(HABITAT, 1, 10_001).unwrap_err().is_bad_input());
}
