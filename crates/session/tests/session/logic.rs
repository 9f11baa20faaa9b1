use refugium_render::colors::DIMMED;
use serde_json::{Value, json};

use crate::support::TestLab;

/// The first animal performs `echo` on tick 1, `nand` on tick 23 and `and` on tick 25. The second performs nothing.
const SCENARIO: &str = r#"
world = "meadow"
width = 4
height = 2
rules = { instruction_set = "logic", max_missed_meals = 1000 }
regions = [{ name = "west", area = { x = 0, y = 0, width = 1, height = 2 } }]
animals = [
    { x = 0, y = 0, code = "input 0\nsleep 20\nnandInput 1\ndupTop\nnand\nsleep 9999" },
    { x = 1, y = 0, code = "sleep 9999" },
]
"#;
const NAND_INDEX: u8 = 2;

/// Returns each task's name, first tick and latest number of performers.
fn read_tasks(lab: &mut TestLab) -> Value {
    let page = lab.read_page();
    let tasks = page["overview"]["timeline"]["tasks"].as_array().unwrap().iter();
    tasks
        .map(|task| {
            json!([
                task["name"],
                task["first_performance"]["tick"],
                task["performers"].as_array().unwrap().last()
            ])
        })
        .collect()
}

fn read_region_chart(lab: &mut TestLab) -> Value {
    let page = lab.read_page();
    let charts = page["overview"]["timeline"]["charts"].as_array().unwrap();
    let series = &charts.iter().find(|chart| chart["title"] == "Regions").unwrap()["series"][0];
    json!([series["name"], series["values"][0], series["values"].as_array().unwrap().last()])
}

#[test]
fn the_charts_of_tasks_and_regions_survive_rewinding_branching_and_reopening() {
    let mut lab = TestLab::start(SCENARIO);
    let first_branch = json!([["echo", 1, 1], ["nand", 23, 1], ["and", 25, 1]]);
    let second_branch = json!([["echo", 1, 0], ["nand", 23, 0]]);
    for tick in [100, 24] {
        lab.seek(tick);
        assert_eq!(read_tasks(&mut lab), first_branch);
    }
    lab.remove_all();
    assert_eq!(read_tasks(&mut lab), second_branch);
    lab.wait(15);

    let world_id = lab.get_world_id();
    let mut lab = lab.restart();
    lab.run_command(json!({ "do": "open_world", "id": world_id }));
    assert_eq!(read_tasks(&mut lab), second_branch);
    assert_eq!(read_region_chart(&mut lab), json!(["west", 1.0, 0.0]));
    lab.run_command(json!({ "do": "switch_branch", "id": 1 }));
    assert_eq!(read_tasks(&mut lab), first_branch);
    assert_eq!(read_region_chart(&mut lab), json!(["west", 1.0, 1.0]));
}

#[test]
fn the_map_and_the_inspector_show_the_tasks_of_the_current_tick() {
    let mut lab = TestLab::start(SCENARIO);
    assert_eq!(lab.read_page()["world_info"]["colourings"][0], "tasks");
    lab.run_command(json!({ "do": "follow_animal", "id": 1 }));
    for (tick, expected_tasks, expected_key) in
        [(23, json!(["echo", "nand"]), "1 with nand"), (22, json!(["echo"]), "0 with nand")]
    {
        lab.seek(tick);
        assert_eq!(lab.read_page()["entity"]["animal"]["tasks"], expected_tasks);
        let (pixels, keys) = lab.read_map("tasks", Some(NAND_INDEX));
        assert_eq!([pixels[0][..3] == DIMMED, pixels[1][..3] == DIMMED], [tick < 23, true]);
        assert_eq!(keys, [expected_key, "without nand"]);
    }
    let (pixels, keys) = lab.read_map("tasks", None);
    assert!(pixels[0] != pixels[1] && keys.is_empty());
}

#[test]
fn settings_say_which_rules_need_logic_and_a_new_world_drops_those() {
    let mut lab = TestLab::start(
        "world = 'meadow'\nwidth = 9\nheight = 9\n\
         rules = { instruction_set = 'logic', logic_inputs = 3, reward_equ = 5, reward_three_input = 7 }",
    );
    let logic = json!({ "rules.instruction_set": "logic" });
    assert_eq!(lab.read_setting("rules.food_value")["requires"], json!({}));
    assert_eq!(lab.read_setting("rules.reward_equ")["requires"], logic);
    assert_eq!(
        lab.read_setting("rules.reward_three_input")["requires"],
        json!({ "rules.instruction_set": "logic", "rules.logic_inputs": "3" })
    );
    for (key, choices) in
        [("rules.instruction_set", ["classic", "logic"]), ("rules.logic_inputs", ["2", "3"])]
    {
        let setting = lab.read_setting(key);
        assert_eq!((&setting["choices"], &setting["is_live"]), (&json!(choices), &json!(false)));
    }
    lab.run_command(json!({ "do": "start", "values": { "rules.logic_inputs": "2" } }));
    assert_eq!(lab.history().run().habitat(), "meadow instruction_set=logic reward_equ=5");
    lab.run_command(json!({ "do": "start", "values": { "rules.instruction_set": "classic" } }));
    assert_eq!(lab.history().run().habitat(), "meadow");
}
