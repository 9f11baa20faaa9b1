//! Logic worlds and regions in the records, and drawing from another habitat.

use crate::support::{Sandbox, assert_contains};

#[test]
fn the_last_rows_of_the_group_records_match_the_summary() {
    let sandbox = Sandbox::new();
    let summary =
        sandbox.json("run islands --set rules.instruction_set=logic --set rules.mutation_rate=0.01 --seed 1 --ticks 30000 --bank none --out out --json");
    let read_last_rows = |name: &str| -> Vec<Vec<String>> {
        let text = sandbox.read(&format!("out/{name}.csv"));
        let rows = text.lines().filter_map(|line| line.strip_prefix("1,30000,"));
        rows.map(|row| row.split(',').take(2).map(String::from).collect()).collect()
    };
    for (name, label_key, count_key) in [("tasks", "name", "performers"), ("regions", "region", "population")]
    {
        let mut expected = Vec::new();
        for item in summary[name].as_array().unwrap() {
            expected.push(vec![item[label_key].as_str().unwrap().to_owned(), item[count_key].to_string()]);
        }
        assert!(!expected.is_empty());
        assert_eq!(read_last_rows(name), expected);
    }
    let population: u64 = read_last_rows("families").iter().map(|row| row[1].parse::<u64>().unwrap()).sum();
    assert_eq!(population, summary["population"]);

    let tasks = summary["tasks"].as_array().unwrap();
    let latest = tasks.iter().max_by_key(|task| task["first_tick"].as_u64()).unwrap();
    let expected = [
        format!("performed {} logic task", tasks.len()),
        format!("The latest, `{}`,", latest["name"].as_str().unwrap()),
    ];
    let charts = sandbox.json("report out --json")["seasons"][0]["charts"].take();
    let chart = charts.as_array().unwrap().iter().find(|chart| chart["title"] == "Regions").unwrap();
    for (index, region) in summary["regions"].as_array().unwrap().iter().enumerate() {
        let values = chart["series"][index]["values"].as_array().unwrap();
        assert_eq!(values.last().unwrap().as_f64(), region["population"].as_f64());
    }
    assert_contains(&sandbox.ok("report out"), &expected.each_ref().map(String::as_str));
}

#[test]
fn a_sweep_counts_the_performers_that_a_run_reports() {
    let sandbox = Sandbox::new();
    sandbox.write("sweep.toml", "scenario = 'logic'\nticks = 30000\nseed = 1");
    sandbox.ok("sweep sweep.toml --out out");
    let results = sandbox.read("out/results.csv");
    let [header, values] = [0, 1].map(|index| results.lines().nth(index).unwrap().split(','));
    let row: std::collections::HashMap<_, _> = header.zip(values).collect();
    let summary = sandbox.json(&format!("run logic --ticks 30000 --seed {} --bank none --json", row["seed"]));
    let tasks = summary["tasks"].as_array().unwrap();
    assert!(!tasks.is_empty());
    for task in tasks {
        assert_eq!(
            row[format!("task.{}", task["name"].as_str().unwrap()).as_str()],
            task["performers"].to_string()
        );
    }
}

#[test]
fn draw_from_takes_species_from_one_habitat_and_scores_in_another() {
    let sandbox = Sandbox::new();
    let command = "run meadow --draw-from animals --seed 1 --ticks 100 --json";
    assert_contains(&sandbox.refused(command), &["no species in the habitat `animals`"]);
    assert_contains(&sandbox.refused(&format!("{command} --bank none")), &["no genebank"]);

    sandbox.ok("run animals --seed 1 --ticks 5000");
    let source_species = sandbox.ok("bank list --habitat animals --limit 1000");
    let summary = sandbox.json(command);
    assert_eq!(summary["habitat"], "meadow");
    let leaders = summary["leaders"].as_array().unwrap();
    assert!(!leaders.is_empty());
    for leader in leaders {
        assert_contains(&source_species, &[leader["family"].as_str().unwrap()]);
    }
    assert_eq!(sandbox.ok("bank list --habitat animals --limit 1000"), source_species);
}

#[test]
fn the_report_says_which_mutations_invented_each_task_and_which_seasons_inherited_it() {
    let sandbox = Sandbox::new();
    // A founder that performs `echo`, so that the first season inherits one task.
    let grazer = include_str!("../../benchmarks/workloads/grazer.gene");
    let (head, tail) = grazer.split_once("pushMemSize").unwrap();
    sandbox.write("echo.gene", format!("{head}input 0\npop 1\npushMemSize{tail}"));
    sandbox.write(
        "world.toml",
        "world = 'meadow'\nwidth = 40\nheight = 24\nseed = 1\nticks = 40000\n\
         rules = { instruction_set = 'logic', mutation_rate = 0.006 }\nanimals = [{ file = 'echo.gene', count = 12 }]",
    );
    sandbox.ok("run world.toml --seasons 2 --out out");
    let report = sandbox.json("report out --json");
    let tasks = report["seasons"][0]["tasks"].as_array().unwrap();
    assert_eq!(
        (&tasks[0]["first"]["task"], &tasks[0]["first"]["performer"]["is_founder"]),
        (&"echo".into(), &true.into())
    );
    assert!(tasks.len() > 2);

    let list_tasks = |lines: Vec<&str>| {
        sandbox.write("test.gene", lines.join("\n"));
        sandbox.json("check test.gene --world logic --json")["tasks"].as_array().unwrap().clone()
    };
    let mut confirmed_count = 0;
    for first in tasks[1..].iter().map(|task| &task["first"]) {
        let performer = &first["performer"];
        assert_eq!((performer["steps"].as_u64(), performer["is_founder"].as_bool()), (Some(1), Some(false)));
        assert!(!performer["edits"].as_array().unwrap().is_empty());
        let [parent_tasks, own_tasks] = ["added", "removed"].map(|excluded| {
            let lines =
                performer["code"].as_array().unwrap().iter().filter(|line| line["change"] != excluded);
            list_tasks(lines.map(|line| line["text"].as_str().unwrap()).collect())
        });
        confirmed_count +=
            usize::from(own_tasks.contains(&first["task"]) && !parent_tasks.contains(&first["task"]));
    }
    // Some tasks are performed only in a crowd, which `check` does not try.
    assert!(confirmed_count * 2 > tasks.len() - 1, "{confirmed_count}");

    let night = &report["night"];
    assert_contains(night["story"][0].as_str().unwrap(), &["These seasons invented", "inherited 1 from"]);
    for (index, season) in report["seasons"].as_array().unwrap().iter().enumerate() {
        let tasks = season["tasks"].as_array().unwrap();
        let inherited = tasks.iter().filter(|task| task["first"]["performer"]["is_founder"] == true);
        assert_eq!(night["seasons"][index]["tasks"]["inherited"], inherited.count());
    }
    for (own, overall) in tasks.iter().zip(night["tasks"].as_array().unwrap()) {
        assert_eq!(own["first"], overall["first"]);
        assert_eq!(own["shares"].as_array().unwrap().last(), overall["shares"].get(0));
    }
}

#[test]
fn a_genome_with_logic_instructions_is_tested_in_a_logic_world() {
    let sandbox = Sandbox::new();
    sandbox.write("and.gene", "input 0\nnandInput 1\ndupTop\nnand\nsmell");
    let expected = ["in meadow instruction_set=logic", "It performs 3 tasks: echo, nand, and."];
    assert_contains(&sandbox.ok("check and.gene"), &expected);
    assert_contains(&sandbox.ok("check and.gene --set rules.reward_and=1"), &["reward_and=1"]);
    let explanation = sandbox.ok("explain and.gene");
    assert_contains(&explanation, &["echo nand and", "4  1-4", "smell  never changes a decision"]);
}
