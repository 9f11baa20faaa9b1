//! No output flag replaces a file that the user did not mean to lose.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::sandbox;
use crate::support::assert_contains;

const OUTPUT_FLAGS: [(&str, &str); 4] =
    [("save", "snapshot"), ("state", "json"), ("picture", "png"), ("film", "gif")];

#[test]
fn no_flag_replaces_a_file_of_another_format_even_through_a_link() {
    let sandbox = sandbox();
    sandbox.ok("run animals.toml --ticks 10 --bank class.db");
    let summary = sandbox.ok("run cells.toml --ticks 1 --json");
    let bank = fs::read(sandbox.path("class.db")).unwrap();
    for (flag, extension) in OUTPUT_FLAGS {
        symlink("class.db", sandbox.path(&format!("link.{extension}"))).unwrap();
        sandbox.write(&format!("summary.{extension}"), &summary);
        for name in ["link", "summary"] {
            let line = format!("run cells.toml --ticks forever --bank none --{flag} {name}.{extension}");
            assert_contains(&sandbox.refused(&line), &[name, "exists and is not"]);
        }
        assert_eq!(sandbox.read(&format!("summary.{extension}")), summary);
    }
    assert_eq!(fs::read(sandbox.path("class.db")).unwrap(), bank);
}

#[test]
fn an_output_of_the_same_format_is_replaced_and_keeps_its_mode() {
    let sandbox = sandbox();
    for (flag, extension) in OUTPUT_FLAGS {
        let path = sandbox.path(&format!("output.{extension}"));
        sandbox.ok(&format!("run cells.toml --ticks 1 --{flag} output.{extension}"));
        let previous = fs::read(&path).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
        let line = format!("run cells.toml --ticks 30 --{flag} output.{extension}");
        sandbox.ok(&line);
        assert_ne!(fs::read(&path).unwrap(), previous, "--{flag}");
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600, "--{flag}");
        fs::set_permissions(&path, fs::Permissions::from_mode(0o400)).unwrap();
        assert_contains(&sandbox.refused(&line), &["write-protected"]);
    }
}

#[test]
fn inputs_records_and_other_outputs_are_refused() {
    let sandbox = sandbox();
    sandbox.ok("run cells.toml --ticks 5 --out other");
    symlink("new.png", sandbox.path("dangling")).unwrap();
    symlink("other/snapshots", sandbox.path("linked")).unwrap();
    sandbox.ok("run cells.toml --ticks 1 --picture island.png");
    sandbox.write("island.toml", "world = 'cells'\nstart.food = 'island.png'\nwidth = 50\nheight = 40");
    symlink("island.png", sandbox.path("map.png")).unwrap();
    for arguments in ["island.toml --picture island.png", "island.toml --out new --picture map.png"] {
        assert_contains(&sandbox.refused(&format!("run {arguments}")), &["is an input"]);
    }
    sandbox.write("sweep/work/plan.json", "{}");
    for (arguments, cause) in [
        ("--bank new.db --state new.db", "is an input"),
        ("--bank new.db --save ./new.db-wal", "is an input"),
        ("--save same --state ./same", "another output"),
        ("--state dangling --picture new.png", "another output"),
        ("--save other/snapshots/000001.snapshot", "reserved for the records"),
        ("--save linked/000009.snapshot", "reserved for the records"),
        ("--state sweep/results.csv", "reserved for the records"),
        ("--out new --state new/summary.json", "reserved for the records"),
        ("--out new --state new", "reserved for the records"),
    ] {
        assert_contains(&sandbox.refused(&format!("run animals.toml --ticks forever {arguments}")), &[cause]);
    }
    sandbox.ok("run cells.toml --ticks 5 --out new --picture new/last.png --save other/mine.snapshot");
}
