use crate::support::{Sandbox, read_rows};

#[test]
fn report_of_thinned_records_gives_only_a_lower_bound_for_the_leaders() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("runs/thinned/stored", "");
    let season = &sandbox.run_for_json("report thinned --json")["seasons"][0];
    assert!(season["story"][1].as_str().unwrap().starts_with("At least"), "{}", season["story"]);
    assert!(season["caveats"][0].as_str().unwrap().contains("thinned"));

    let end_leader = &read_rows(&sandbox.get_path("thinned/seasons.csv"))[0]["leader"];
    let phylogeny = read_rows(&sandbox.get_path("thinned/phylogeny.csv"));
    let last_leader = season["last_leader"].to_string();
    assert!(phylogeny.iter().any(|row| row["id"] == last_leader && row["info"] == *end_leader));
    assert!(season["leaders"].as_array().unwrap().iter().all(|leader| leader["share_of_time"].is_null()));
}
