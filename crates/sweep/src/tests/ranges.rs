//! Ranges in `[vary]`.

use super::Fixture;
use crate::plan::Plan;

fn build_plan(vary: &str) -> refugium_scenario::Result<Plan> {
    let text = format!("scenario = 'animals'\nticks = 10\n[vary]\n{vary}");
    Fixture::new().build_plan(&text).map(|(plan, _)| plan)
}

#[test]
fn range_gives_the_runs_of_the_typed_list() {
    for (key, range, list) in [
        ("width", "{ from = 20, to = 23 }", "[20, 21, 22, 23]"),
        ("width", "{ from = 50, to = 25, step = 10 }", "[50, 40, 30]"),
        ("width", "{ from = 10, to = 100, count = 3, scale = 'log' }", "[10, 32, 100]"),
        ("'width, height'", "{ from = 20, to = 40, count = 2 }", "[[20, 20], [40, 40]]"),
        ("rules.mortality", "{ from = 0, to = 0.3, step = 0.1 }", "[0, 0.1, 0.2, 0.3]"),
        ("rules.mortality", "{ from = 0.3, to = 0, step = 0.1 }", "[0.3, 0.2, 0.1, 0]"),
        ("rules.mortality", "{ from = 0, to = 1, count = 5 }", "[0, 0.25, 0.5, 0.75, 1]"),
        (
            "rules.mortality",
            "[0, { from = 1e-4, to = 0.1, count = 4, scale = 'log' }]",
            "[0, 1e-4, 1e-3, 0.01, 0.1]",
        ),
    ] {
        let [actual, expected] =
            [range, list].map(|values| build_plan(&format!("{key} = {values}")).unwrap());
        assert!(actual.has_same_runs(&expected), "{range}");
    }
}

#[test]
fn invalid_range_is_refused_at_its_line() {
    for (range, expected) in [
        ("{ from = 20 }", "`to` is missing"),
        ("{ from = 20, to = 30, stp = 2 }", "did you mean `step`"),
        ("{ from = 20, to = 30, step = 0 }", "above 0"),
        ("{ from = 20, to = 30, step = 2, count = 2 }", "exactly one of"),
        ("{ from = 20, to = 30, count = 1 }", "from 2 to"),
        ("{ from = 20, to = 30, count = 4 }", "whole number"),
        ("{ from = 0, to = 30, count = 4, scale = 'log' }", "above 0"),
        ("{ from = 1, to = 1e15, step = 1e-300 }", "at most 100,000"),
        ("{ from = 1, to = nan, count = 3 }", "must be within"),
    ] {
        let error = build_plan(&format!("width = {range}")).unwrap_err().to_string();
        assert!(error.contains(expected) && error.contains("experiment.toml:4"), "{error}");
    }
}
