use crate::support::{Sandbox, assert_superset, read_json_fixture};

fn assert_release_tables(sandbox: &Sandbox, directory: &str, fixture: &str) {
    for file in ["results.csv", "series.csv"] {
        sandbox.assert_table(&format!("{directory}/{file}"), &format!("{fixture}/expected/{file}"), &[]);
    }
}

#[test]
fn partial_sweep_keeps_its_runs_and_finishes_with_the_release_tables() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("sweep/stored", "");
    // The plan has the seeds and the number of missing runs.
    let plan = sandbox.run_for_json("sweep experiment.toml --out sweep --dry-run --json");
    assert_superset(&plan, &read_json_fixture("sweep/expected/plan.json"), "plan");
    sandbox.run_command("sweep experiment.toml --out sweep --bank sweep.db");
    assert_release_tables(&sandbox, "sweep", "sweep");
    sandbox.assert_bank_contents("sweep.db", "sweep/expected/export.jsonl");
}

#[test]
fn queued_slurm_jobs_finish_with_the_release_tables() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("slurm/stored", "");
    let task =
        sandbox.build_command("sweep-job cluster --submission 1").env("SLURM_ARRAY_TASK_ID", "1").output();
    assert!(task.as_ref().unwrap().status.success(), "{task:?}");
    sandbox.run_command("sweep-job cluster");
    assert_release_tables(&sandbox, "cluster", "slurm");
}

#[test]
#[cfg(unix)]
fn slurm_submission_is_recognized_while_it_is_queued() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    sandbox.copy_fixture("slurm/stored", "");
    let squeue = sandbox.get_path("squeue");
    std::fs::write(&squeue, "#!/bin/sh\necho 4711\n").unwrap();
    std::fs::set_permissions(&squeue, std::fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = sandbox.build_command("sweep quick.toml --out cluster --slurm");
    let output = command.env("PATH", sandbox.get_path("")).output().unwrap();
    assert!(
        !output.status.success() && String::from_utf8_lossy(&output.stderr).contains("4711"),
        "{output:?}"
    );
}

#[test]
fn edited_table_of_the_release_is_refused() {
    for name in ["sweep/results.csv", "sweep/series.csv"] {
        let sandbox = Sandbox::new();
        sandbox.copy_fixture("sweep/stored", "");
        let edited = std::fs::read_to_string(sandbox.get_path(name)).unwrap().replacen(",1,", ",7,", 1);
        std::fs::write(sandbox.get_path(name), &edited).unwrap();
        let output = sandbox.build_command("sweep experiment.toml --out sweep").output().unwrap();
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains(name),
            "{output:?}"
        );
        assert_eq!(std::fs::read_to_string(sandbox.get_path(name)).unwrap(), edited);
    }
}
