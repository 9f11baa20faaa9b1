//! Damaged files are refused as bad input, or give a world that runs. `PROPTEST_CASES` searches longer.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use refugium_scenario::Result;
use refugium_scenario::error::ErrorKind;
use refugium_scenario::resources::{Draw, ResourceLoader, decode_text};
use refugium_simulation::diagnosis::diagnose_run;
use refugium_simulation::run::Run;
use refugium_simulation::snapshot::{SNAPSHOT_FORMAT, Snapshot};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::support::*;

const SCENARIOS: [&str; 3] = [
    "world = 'animals'\nwidth = 9\nheight = 7\nseed = 1\nticks = 50\nstall_after = 20
     rules = { mutation_rate = 0.1, max_memory = 90, income = 2, look_range = 3, max_threads = 2 }
     animals = [{ code = \"nop a\\nlook\\nmove\\njmpB a\", x = 1, y = 2, cputime = 70 }, { file = 'ram.gene', count = 9 }]
     events = [{ tick = 3, kill = 0.5, area = { x = 1, y = 1, width = 4, height = 4 } },
               { tick = 5, add = { species = 'hunter', count = 3 } }, { tick = 7, set = { mortality = 0.01 } }]",
    "world = 'meadow'\nwidth = 9\nheight = 7\nseed = 1\nrules = { grow_every = 2, eat_every = 3, max_food = 9 }
     start = { food = { pattern = 'patches', min = 0, max = 8, size = 3 } }
     events = [{ tick = 3, food = [[1, 2], [3, 4]], area = { x = 1, y = 1, width = 2, height = 2 } }]",
    "world = 'cells'\nwidth = 9\nheight = 7\nseed = 1\nrules = { grow_every = 2, eat_every = 1, maturity = 3 }
     start = { food = { pattern = 'gradient', min = 1, max = 5 } }
     cells = [{ x = 1, y = 1, countdown = 0, hunger = 1 }, { x = 2, y = 1 }]
     events = [{ tick = 2, add = { count = 4 } }, { tick = 4, set = { maturity = 1 } }, { tick = 6, food = 7 }]",
];
const TABLE: &str = "Food\r\n1;2;3\r\n\"4\";5,0;6\r\n";
const PICTURE: &[u8] = include_bytes!("../fixtures/food.png");

/// None is a legal size above 99, which would only make the test slow.
const EDGES: &[&str] = &[
    "0",
    "1",
    "-1",
    "99",
    "0.5",
    "1e-300",
    "1e300",
    "nan",
    "inf",
    "''",
    "[]",
    "{}",
    "true",
    "'forever'",
    "500000000",
    "2147483648",
    "4294967295",
    "4294967296",
    "9007199254740991",
    "9223372036854775807",
];

#[derive(Clone, Debug)]
enum Damage {
    Overwrite(u8),
    Insert(&'static [u8]),
    Remove(usize),
    /// Of the next run of digits.
    Renumber(&'static str),
}

fn generate_damage() -> impl Strategy<Value = Vec<(Index, Damage)>> {
    let insertions: &[&[u8]] = &[
        b"\n",
        b"\"",
        b",",
        b"[",
        b"\0",
        "é".as_bytes(),
        b"\xff\xff\xff",
        b"\xff\xff\xff\xff\xff\xff\xff\xff",
    ];
    let one = prop_oneof![
        any::<u8>().prop_map(Damage::Overwrite),
        select(insertions.to_vec()).prop_map(Damage::Insert),
        (1..12usize).prop_map(Damage::Remove),
        select(EDGES).prop_map(Damage::Renumber),
        select(EDGES).prop_map(Damage::Renumber),
    ];
    prop::collection::vec((any::<Index>(), one), 1..3)
}

fn apply_damage(bytes: &[u8], damage: Vec<(Index, Damage)>) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for (index, damage) in damage {
        let at = index.index(bytes.len());
        let (range, new) = match &damage {
            Damage::Overwrite(byte) => (at..at + 1, std::slice::from_ref(byte)),
            Damage::Insert(new) => (at..at, *new),
            Damage::Remove(count) => (at..bytes.len().min(at + count), &[][..]),
            Damage::Renumber(new) => {
                let start = at + bytes[at..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
                let digits = bytes[start..].iter().take_while(|byte| b"0123456789.".contains(byte)).count();
                (start..start + digits, new.as_bytes())
            }
        };
        bytes.splice(range, new.iter().copied());
    }
    bytes
}

/// Serves its bytes for every path.
struct SingleFile(Vec<u8>);

impl ResourceLoader for SingleFile {
    fn read_file(&self, _: &str) -> Result<Vec<u8>> {
        Ok(self.0.clone())
    }
}

/// The error must show the line of `text` at fault, or name a key that is missing from it.
fn assert_error_has_location(error: &refugium_scenario::Error, text: &str) {
    let rendered = error.render(false);
    assert!(!rendered.contains(|c: char| c.is_control() && c != '\n'), "{rendered:?}");
    let Some(span) = &error.source_span else {
        let key = error.key.as_deref().unwrap_or("world");
        let table: toml::Table = text.parse().unwrap();
        assert!(!table.contains_key(key), "{rendered} has no line in {text}");
        assert!(rendered.contains(key.rsplit('.').next().unwrap()), "{rendered} does not name {key}");
        return;
    };
    assert!(rendered.contains(&format!("{}:{}:", span.name, span.line())), "{rendered}");
    if span.name == "test.toml" {
        assert_eq!(span.text, text);
    }
}

fn assert_refused_or_runs(result: Result<Run>) {
    match result {
        Err(error) => assert_eq!(error.kind, ErrorKind::Input, "{}", error.render(false)),
        Ok(mut run) => {
            run.advance_to(run.tick() + 60);
            let copy = Run::restore(&run.snapshot()).unwrap_or_else(|error| panic!("{error}"));
            assert_eq!(
                (copy.world().checksum(), diagnose_run(&copy)),
                (run.world().checksum(), diagnose_run(&run))
            );
        }
    }
}

#[test]
fn the_undamaged_scenarios_start() {
    assert!(SCENARIOS.iter().all(|text| start_run(text).world().population() > 0));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_scenario(text in select(&SCENARIOS[..]), damage in generate_damage()) {
        let text = decode_text(&apply_damage(text.as_bytes(), damage));
        let result = try_start_run(&text);
        if let Err(error) = &result {
            assert_error_has_location(error, &text);
        }
        assert_refused_or_runs(result);
    }

    #[test]
    fn a_damaged_food_file(file in select(vec![TABLE.as_bytes(), PICTURE]), damage in generate_damage()) {
        let name = if file == PICTURE { "food.png" } else { "food.csv" };
        let text = format!("world = 'cells'\nwidth = 3\nheight = 2\nstart = {{ food = '{name}', count = 2 }}");
        let resources = SingleFile(apply_damage(file, damage));
        let result = Run::from_config(&parse_config(&text).unwrap(), &resources, Draw::Founders, 1);
        if let Err(error) = &result {
            assert_error_has_location(error, &text);
        }
        assert_refused_or_runs(result);
    }

    /// The checksum is made to fit, as it would if the writer had gone wrong.
    #[test]
    fn a_damaged_snapshot(text in select(&SCENARIOS[..]), damage in generate_damage()) {
        let snapshot = run_to_tick(text, 4).snapshot();
        let contents = apply_damage(&zstd::decode_all(&snapshot[32..]).unwrap(), damage);
        let packed = zstd::bulk::compress(&contents, 1).unwrap();
        let seal = [packed.len() as u64, xxh3_64_with_seed(&packed, SNAPSHOT_FORMAT)].map(u64::to_le_bytes);
        let snapshot = [&snapshot[..16], seal.as_flattened(), &packed].concat();
        assert_refused_or_runs(Snapshot::decode(&snapshot, 1 << 20).map(|snapshot| snapshot.run));
    }
}
