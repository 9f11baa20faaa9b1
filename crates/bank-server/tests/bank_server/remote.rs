//! A remote bank answers as its file does.

use refugium_genebank::writer::Writer;
use refugium_genebank_model::draw::Founder;
use refugium_genebank_model::error::ErrorKind;
use refugium_genebank_model::query::{Query, Sort};
use refugium_genebank_model::report::Outcome::*;

use crate::*;

#[test]
fn every_question_gets_the_files_answer() {
    let class = Class::new();
    let founders = [Founder { name: "a & b?".into(), author: "Refugium".into(), genome: genome(0) }];
    class.bank.insert_founders(HABITAT, &founders).unwrap();
    let (remote, local) = (Bank::new(class.join("Ada")), &class.bank);
    let writer = Writer::new(remote.clone());
    writer
        .send(batch("a", (1..5000).map(|n| report([Succeeded, Extinct][n as usize % 2], n, Some(n / 2)))))
        .unwrap();
    let receipt = writer.finish().unwrap();
    assert_eq!((receipt.new_species, receipt.extinctions, receipt.queued), (4999, 2500, 0));

    let (id, first) = (
        genome(4999).id(),
        Query { sort: Sort::Name, search: Some("r".into()), ..Query::for_habitat(HABITAT) },
    );
    let second = Query { after: local.get_page(&first).unwrap().next, ..first };
    assert_eq!(remote.get_page(&second).unwrap(), local.get_page(&second).unwrap());
    assert_eq!(
        remote.sample_species(HABITAT, draw_options(u64::MAX, 15), &founders).unwrap(),
        local.sample_species(HABITAT, draw_options(u64::MAX, 15), &founders).unwrap()
    );
    assert_eq!(remote.get_full_lineage(HABITAT, id).unwrap(), local.get_full_lineage(HABITAT, id).unwrap());
    assert_eq!(local.get_full_lineage(HABITAT, id).unwrap().len(), 14);
    assert_eq!(remote.get_leaderboard(HABITAT, 9).unwrap(), local.get_leaderboard(HABITAT, 9).unwrap());
    assert_eq!(remote.list_habitats().unwrap(), local.list_habitats().unwrap());
    assert_eq!(remote.find_species("", "A & B?").unwrap().genome, genome(0));
    assert_eq!(remote.find_species("", "nobody").unwrap_err().kind, ErrorKind::NotFound);
    assert_eq!(exported(&remote), exported(local));
}

#[test]
fn a_species_with_more_episodes_than_fit_a_request_is_imported_whole() {
    let (source, class) = (Class::new(), Class::new());
    let episodes = (0..30_000).map(|first_tick| Report { first_tick, ..report(Extinct, 1, None) });
    source.bank.submit_batches(&[batch(&"r".repeat(100), episodes)]).unwrap();
    refugium_genebank::export::import_bank(&*source.bank, &class.join("Ada")).unwrap();
    assert_eq!(class.counts(1), (0, 30_000));
}

#[test]
fn without_a_token_a_bank_can_only_be_read() {
    let class = Class::new();
    let visitor = Bank::new(class.remotes("visitor").connect(&class.url).unwrap());
    assert_eq!(visitor.list_habitats().unwrap(), []);
    let error = visitor.insert_founders(HABITAT, &[]).unwrap_err();
    assert!(error.kind == ErrorKind::Unauthorized && error.to_string().contains("bank join"), "{error}");
}

#[test]
fn joining_is_remembered_until_leaving() {
    let class = Class::new();
    let (remotes, token) = (class.remotes("Ada"), class.token("Ada"));
    assert!(remotes.join(&class.url, &format!("rfg_{:032}", 0), false).is_err());
    assert_eq!(remotes.joined().unwrap(), None);
    let pasted = format!(" \"{}\"\r\n", token.reveal().to_uppercase());
    assert_eq!(remotes.join(&format!("{}/", class.url), &pasted, false).unwrap().person, "Ada");
    assert_eq!(remotes.joined().unwrap().as_ref(), Some(&class.url));
    assert_eq!(remotes.leave(None).unwrap().as_ref(), Some(&class.url));
    assert_eq!(remotes.joined().unwrap(), None);
    assert_eq!(
        remotes.connect(&class.url).unwrap().list_dead_letters().unwrap_err().kind,
        ErrorKind::Unauthorized
    );
}

#[test]
fn a_bank_that_is_down_at_the_start_says_how_to_do_without() {
    let mut class = Class::new();
    class.stop();
    let error = class.remotes("Ada").connect(&class.url).err().unwrap();
    assert!(error.kind == ErrorKind::Unreachable && error.to_string().contains("--bank none"), "{error}");
}

#[test]
fn served_draw_skips_oversized_genomes() {
    let class = Class::new();
    let make_oversized =
        |n| Report { genome: Genome::new(&genome(n).words().repeat(2)).unwrap(), ..report(Saved, n, None) };
    let reports = (0..50).map(make_oversized).chain((0..3).map(|n| report(Extinct, n, None)));
    let small_habitat = "animals max_memory=4 save_at=5";
    let batches =
        [batch("a", reports.clone()), Batch { habitat: small_habitat.into(), ..batch("a", reports) }];
    class.bank.submit_batches(&batches).unwrap();
    // The server applies the limit in a habitat's name, for clients that do not.
    let drawn = Bank::new(class.join("Ben")).list_least_extinct(small_habitat, 1, 2).unwrap();
    assert_eq!(Vec::from_iter(drawn.iter().map(|species| species.genome.words().len())), [4, 4]);

    let options =
        DrawOptions { seed: 1, count: 2, max_genome_length: 4, instruction_set: Default::default() };
    let drawn = Bank::new(class.join("Ada")).sample_species(HABITAT, options, &[]).unwrap();
    assert_eq!(Vec::from_iter(drawn.iter().map(|species| species.genome.words().len())), [4, 4]);
}
