//! Calls to `sbatch`, `squeue` and `scontrol`.

use std::ffi::OsString;
use std::io::ErrorKind::NotFound;
use std::path::Path;
use std::process::Command;

use refugium_scenario::{Error, Result};

use crate::format::JobIdV1 as JobId;

/// Refuses the options that would change what the tasks run.
pub(super) fn check_options(options: &[OsString]) -> Result<()> {
    for option in options {
        if ["--array", "-a", "--wrap"].iter().any(|name| option.to_string_lossy().starts_with(name)) {
            let message =
                format!("the sweep creates the job array, so sbatch cannot take {}", option.display());
            return Err(Error::input(message)
                .help("--tasks sets its size, and --at-once how many tasks run together"));
        }
    }
    Ok(())
}

/// The maximum number of tasks in one array.
pub(super) fn query_array_limit() -> Result<usize> {
    let config = capture_stdout(Command::new("scontrol").args(["show", "config"]))?;
    parse_array_limit(&config).ok_or_else(|| Error::system("this cluster allows no job arrays"))
}

/// Slurm expands `%` anywhere in a log's path, even in the working directory that it puts before it.
pub(super) fn format_log_option(directory: &Path, pattern: &str) -> String {
    format!("--output={}/{pattern}", directory.to_string_lossy().replace('%', "%%"))
}

/// Of two equal options sbatch uses the later, so `user_options` come after `defaults` and before `fixed`.
/// Returns its output, for [`parse_job_id`].
pub(super) fn submit_script(
    script: &Path,
    defaults: &[String],
    user_options: &[OsString],
    fixed: &[String],
) -> Result<String> {
    let mut sbatch = Command::new("sbatch");
    sbatch.args(["--job-name=refugium", "--requeue", "--open-mode=append", "--chdir"]);
    sbatch.arg(script.parent().unwrap_or(script)).args(defaults);
    // With these, sbatch would print no job id.
    sbatch.args(user_options.iter().filter(|&option| option != "--quiet" && option != "-Q"));
    capture_stdout(sbatch.args(fixed).arg("--parsable").arg(script)).map_err(|error| {
        let is_over_limit = error.message.contains("MaxSubmitJob");
        if is_over_limit {
            error.help("each task counts as a job; ask for fewer with --tasks")
        } else {
            error
        }
    })
}

pub(super) fn parse_job_id(sbatch_output: &str) -> Result<JobId> {
    let mut parts = sbatch_output.lines().last().unwrap_or_default().split(';');
    match parts.next().map(str::parse) {
        Some(Ok(id)) => Ok(JobId { id, cluster: parts.next().map(Into::into) }),
        _ => Err(Error::system(format!("sbatch printed no job id: {}", sbatch_output.trim()))
            .help("see with `squeue --me` whether the job is queued")),
    }
}

pub(super) fn count_queued(array: &JobId, other: Option<&JobId>) -> Result<usize> {
    // Asking for a job by its id is an error once Slurm has forgotten it.
    let mut squeue = Command::new("squeue");
    // These variables are default filters, which would hide jobs.
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"SQUEUE_")) {
        squeue.env_remove(name);
    }
    squeue.args(["--me", "--all", "--array", "--noheader", "--format=%F"]);
    squeue.args(format_cluster_option(array));
    let is_own_job = |id: &u64| *id == array.id || other.is_some_and(|job| job.id == *id);
    Ok(capture_stdout(&mut squeue)?
        .lines()
        .filter_map(|line| line.trim().parse().ok())
        .filter(is_own_job)
        .count())
}

/// Names the cluster that `sbatch --clusters` chose for `job`.
pub(super) fn format_cluster_option(job: &JobId) -> Option<String> {
    job.cluster.as_ref().map(|cluster| format!("--clusters={cluster}"))
}

fn parse_array_limit(config: &str) -> Option<usize> {
    let find_value = |name: &str| {
        let rest = config.split_once(name)?.1.trim_start_matches([' ', '=']);
        rest.split([',', '\n', ' ']).next()?.parse::<usize>().ok()
    };
    // Every task counts as a job, and so does the one that writes the tables.
    let jobs = find_value("\nMaxJobCount").map(|jobs| jobs.saturating_sub(1));
    let limit = [find_value("max_array_tasks"), jobs]
        .into_iter()
        .flatten()
        .fold(find_value("\nMaxArraySize")?, usize::min);
    Some(limit).filter(|&limit| limit > 0)
}

fn capture_stdout(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.output().map_err(|cause| match cause.kind() {
        NotFound => Error::input(format!("there is no `{name}` on this machine"))
            .help("submit from a cluster's login node, or leave out --slurm to run here"),
        _ => Error::io("run", Path::new(&name), cause),
    })?;
    if !output.status.success() {
        return Err(Error::system(format!(
            "{name} failed: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        )));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

#[cfg(test)]
mod tests {
    use super::parse_array_limit;

    #[test]
    fn array_limit_is_the_minimum_of_the_configured_limits() {
        let config = "Configuration data\nMaxArraySize            = 1001\nMaxJobCount             = 10000\n";
        assert_eq!(parse_array_limit(config), Some(1001));
        assert_eq!(
            parse_array_limit(&format!("{config}SchedulerParameters = max_array_tasks=40,defer\n")),
            Some(40)
        );
        assert_eq!(parse_array_limit(&config.replace("10000", "500")), Some(499));
        assert_eq!(parse_array_limit(&config.replace("1001", "0")), None);
    }
}
