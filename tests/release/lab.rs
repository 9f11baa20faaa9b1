use crate::support::{Sandbox, read_json_fixture};

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the data directory is set through XDG_DATA_HOME")]
fn saved_world_is_listed_and_continues_to_the_release_checksum() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("lab/stored", "");
    let continuation = read_json_fixture("lab/continuation.json");
    sandbox.assert_continuation(&continuation, 0);

    let lab = sandbox.start_server("serve cells --port 0 --paused");
    let saved_worlds = lab.get_json("/api/lab/worlds");
    let saved_tick = continuation["summary"]["tick"].as_u64().unwrap() - 5000;
    let mut saved_worlds = saved_worlds.as_array().unwrap().iter();
    assert!(saved_worlds.any(|world| world["title"] == "animals" && world["tick"] == saved_tick));
}
