//! Terrain, repeating events, areas and regions.

use refugium_animals::Square;
use refugium_simulation::regions::sample_regions;
use refugium_simulation::run::Run;
use refugium_simulation::season::{SeasonPolicy, StopReason};

use crate::driver::drive_to_end;
use crate::support::*;

const SLEEPERS: &str =
    "world = 'animals'\nwidth = 10\nheight = 10\nseed = 1\n[[animals]]\ncode = 'sleep 9999999'\n";

fn draw_walls(layout: &str, width: u32, height: u32) -> Vec<String> {
    let run = start_run(&format!(
        "world = 'animals'\nwidth = {width}\nheight = {height}\nanimals = []\nterrain.walls = {layout}"
    ));
    let walls = run.world().animals().unwrap().walls().unwrap();
    walls
        .chunks(width as usize)
        .map(|row| row.iter().map(|&is_wall| if is_wall { '#' } else { '.' }).collect())
        .collect()
}

#[test]
fn wall_patterns_have_their_shapes_and_coverage() {
    assert_eq!(draw_walls("'border'", 4, 3), ["####", "#..#", "####"]);
    assert_eq!(
        draw_walls("{ pattern = 'islands', size = 4 }", 8, 4),
        ["##.###.#", "#...#...", "........", "#...#..."]
    );
    for (layout, expected) in
        [("'random'", 500), ("'patches'", 1000), ("{ pattern = 'patches', coverage = 0.5 }", 2500)]
    {
        let wall_count = draw_walls(layout, 100, 50).concat().matches('#').count();
        assert!(wall_count.abs_diff(expected) < 10, "{layout}: {wall_count}");
    }
}

#[test]
fn random_placement_skips_walls_and_keeps_to_its_area() {
    let run = start_run(&format!(
        "terrain.walls = 'border'\n{SLEEPERS}count = 60
        [[animals]]\ncode = 'sleep 7'\ncount = 4\narea = {{ x = 0, y = 0, width = 3, height = 3 }}"
    ));
    let world = run.world().animals().unwrap();
    assert_eq!((world.population(), world.count_habitable_squares()), (64, 64));
    for (x, y) in [(1, 1), (1, 2), (2, 1), (2, 2)] {
        assert_eq!(world.animal_at(Square { x, y }).unwrap().memory()[0].operand(), 7);
    }
}

#[test]
fn terrain_is_part_of_a_runs_identity_but_not_of_its_habitat() {
    let plain = start_run(MEADOW);
    let fertile = start_run(&format!("terrain.fertility = 'patches'\n{MEADOW}"));
    assert_eq!(plain.habitat(), fertile.habitat());
    assert_ne!(plain.identity(), fertile.identity());
    assert!(run_to_tick(&format!("{MEADOW}[[events]]\ntick = 5\nwalls = 'random'"), 9).is_scoring());
}

#[test]
fn a_repeating_kill_of_a_small_fraction_acts_on_average() {
    let text = format!("{SLEEPERS}count = 100\n[[events]]\ntick = 0\nevery = 10\nuntil = 4990\nkill = 0.001");
    let mut removed_count = 0;
    for seed in 0..10 {
        removed_count +=
            run_to_tick(&text.replace("seed = 1", &format!("seed = {seed}")), 9000).sample().deaths.removed;
    }
    // 1,000 × (1 − 0.999⁵⁰⁰) is 394.
    assert!((345..445).contains(&removed_count), "{removed_count}");
}

#[test]
fn a_repeating_event_keeps_an_empty_world_waiting_but_not_a_stalled_season() {
    let additions = "world = 'animals'\nanimals = []\nevents = [{ tick = 0, every = 50, until = 120, add = { code = 'nop' } }]";
    let run = run_to_tick(additions, 1000);
    assert_eq!((run.sample().deaths.fault, run.tick()), (3, 102));
    let mut run =
        start_run(&format!("stall_after = 1000\n{SLEEPERS}[[events]]\ntick = 0\nevery = 70\nwalls = 0"));
    assert_eq!(
        (drive_to_end(&mut run, SeasonPolicy::SEASONS, &mut []), run.tick()),
        (StopReason::Stalled, 1000)
    );
}

#[test]
fn a_world_with_terrain_tasks_and_repeating_events_continues_from_any_snapshot() {
    let text = format!(
        "rules = {{ instruction_set = 'logic', logic_inputs = 3, mutation_rate = 0.005 }}
        terrain = {{ walls = 'random', fertility = 'random' }}
        events = [
            {{ tick = 0, every = 1400, set = {{ grow_every = 60 }} }},
            {{ tick = 700, every = 1400, set = {{ grow_every = 30 }} }},
            {{ tick = 500, every = 2100, walls = {{ pattern = 'random', coverage = 0.02 }} }},
            {{ tick = 900, every = 350, kill = 0.01 }},
            {{ tick = 300, every = 900, add = {{ code = \"input 0\\nnandInput 1\\ndupTop\\nnand\\nsleep 5000\" }} }},
        ]\n{MEADOW}"
    );
    let expected = run_to_tick(&text, 20_000);
    assert!(expected.world().animals().unwrap().task_firsts().len() > 2);
    let mut run = start_run(&text);
    while run.tick() < 20_000 {
        run.advance_to((run.tick() + 350).min(20_000));
        run = Run::restore(&run.snapshot()).unwrap();
    }
    assert_eq!(run.world().animals().unwrap().state(), expected.world().animals().unwrap().state());
}

#[test]
fn a_region_counts_its_own_animals() {
    let run = start_run(
        "world = 'meadow'\nwidth = 4\nheight = 1
        animals = [{ code = 'nop', x = 0, y = 0 }, { code = 'move', x = 1, y = 0, name = 'walker' },
                   { code = 'nop', x = 2, y = 0 }, { code = 'look', x = 3, y = 0 }]
        regions = [{ name = 'middle', area = { x = 1, y = 0, width = 2, height = 1 } }]",
    );
    let [region] = &sample_regions(run.world(), run.scenario())[..] else { panic!() };
    assert_eq!(
        (region.population, region.food, region.species, region.endemic),
        (2, Some(6), Some(2), Some(1))
    );
}

#[test]
fn invalid_terrain_rewards_and_intervals_are_errors_at_their_line() {
    let cases = [
        (
            "world = 'animals'\n[terrain]\nwalls = 1",
            3,
            "leave 0 of 3,200 squares free, which is no room for 15",
        ),
        ("world = 'animals'\n[terrain]\nwalls = { pattern = 'random', coverage = 1.0 }", 3, "no room for 15"),
        (
            "world = 'animals'\nterrain.walls = 'border'\n[[animals]]\ncode = 'nop'\narea = [0, 0, 9, 1]",
            5,
            "0 of 9",
        ),
        ("world = 'animals'\nterrain.walls = { pattern = 'islands', size = 4, gap = 4 }", 2, "less than"),
        ("world = 'animals'\nterrain.walls = [[true]]", 2, "1 row of 1 number, but must cover 40 rows"),
        ("world = 'meadow'\nwalls = 'border'", 2, "under [terrain]"),
        ("world = 'meadow'\n[rules]\nfertility = 2", 3, "under [terrain]"),
        ("world = 'meadow'\n[rules]\nreward_equ = -1", 3, "from 0 to 100000, not -1"),
        ("world = 'meadow'\n[rules]\nreward_t128 = 1", 3, "reward_three_input"),
        ("world = 'meadow'\ndraw_from = 'meadow x=1'", 2, "`x` is not a rule"),
        ("world = 'meadow'\n[[regions]]\nname = 'a'\narea = [0, 0, 0, 1]", 4, "at least 1 x 1"),
        ("world = 'cells'\n[terrain]\nwalls = 'border'", 3, "no walls"),
        ("world = 'animals'\n[terrain]\nfertility = 2", 3, "only the meadow"),
        ("world = 'meadow'\n[terrain]\nfertility = 256", 3, "from 0 to 255"),
        ("world = 'meadow'\n[terrain]\nfertility = { pattern = 'random', max = 9999 }", 3, "from 0 to 255"),
        ("world = 'meadow'\n[terrain]\nwalls = [[1, 0]]", 3, "set `width = 2`"),
        ("world = 'meadow'\n[terrain]\nwalls = 'ilands'", 3, "did you mean `islands`"),
        ("world = 'meadow'\n[terrain]\nwalls = { pattern = 'random', coverage = 20 }", 3, "from 0 to 1"),
        (
            "world = 'meadow'\nterrain.walls = 'border'\n[[animals]]\ncode = 'nop'\nx = 0\ny = 1",
            5,
            "a wall on (0, 1)",
        ),
        ("world = 'meadow'\n[[animals]]\ncode = 'nand'", 2, "instruction_set = \"logic\""),
        ("world = 'meadow'\n[rules]\nreward_equ = 5", 3, "no effect"),
        ("world = 'meadow'\n[rules]\ninstruction_set = 'logic'\nreward_equ = 100001", 4, "from 0 to 100000"),
        ("world = 'meadow'\n[rules]\ninstruction_set = 'logic'\nlogic_inputs = 4", 4, "from 2 to 3"),
        ("world = 'meadow'\n[[events]]\ntick = 5\nset = { instruction_set = 'logic' }", 4, "cannot change"),
        ("world = 'meadow'\n[[events]]\ntick = 5\nkill = 0.1\nevery = 0", 5, "at least 1"),
        ("world = 'meadow'\n[[events]]\ntick = 5\nkill = 0.1\nuntil = 9", 5, "needs `every`"),
        (
            "world = 'meadow'\n[[events]]\ntick = 5\nkill = 0.1\nevery = 2\nuntil = 4",
            6,
            "at least the event's tick",
        ),
        (
            "world = 'meadow'\n[[regions]]\nname = '=x'\narea = { x = 0, y = 0, width = 1, height = 1 }",
            3,
            "valid name",
        ),
        ("world = 'meadow'\ndraw_from = 'nowhere'", 2, "not a habitat"),
    ];
    for (text, line, expected) in cases {
        let error = try_start_run(text).err().unwrap_or_else(|| panic!("accepted: {text}"));
        assert_eq!(error.source_span.as_ref().map(|span| span.line()), Some(line), "{error}");
        assert!(error.to_string().contains(expected), "{error}");
    }
}
