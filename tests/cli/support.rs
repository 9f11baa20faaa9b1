//! Runs the binary in a scratch folder, with a genebank and a data folder of its own.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};

/// Commands are written as in a shell, without `refugium`: `sandbox.ok("run cells --ticks 5")`.
pub struct Sandbox {
    folder: TempDir,
}

/// A command that has ended.
#[derive(Debug)]
pub struct Ended {
    /// `None` if a signal killed it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A command in the background, which is killed when this is dropped.
pub struct Background {
    child: Child,
    stdout: BufReader<std::process::ChildStdout>,
    stderr: NamedTempFile,
}

impl Default for Sandbox {
    fn default() -> Sandbox {
        Sandbox::new()
    }
}

impl Sandbox {
    /// The default genebank, by its name in the sandbox.
    pub const BANK: &str = "bank.sqlite";

    pub fn new() -> Sandbox {
        Sandbox { folder: TempDir::new().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).expect(name)
    }

    /// For a test that sets variables or streams of its own. [`Ended::of`] runs it.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_refugium"));
        command.args(shlex::split(line).expect("balanced quotes"));
        command
    }

    /// Any program, in the sandbox's folder and environment.
    pub fn program(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        for (variable, _) in std::env::vars_os().filter(|(name, _)| is_inherited_setting(name)) {
            command.env_remove(variable);
        }
        command.env("REFUGIUM_BANK", self.path(Sandbox::BANK)).env("HOME", self.path("home"));
        command.env("XDG_DATA_HOME", self.path("data")).env("XDG_CONFIG_HOME", self.path("config"));
        command
    }

    pub fn run(&self, line: &str) -> Ended {
        Ended::of(&mut self.command(line))
    }

    pub fn run_with_input(&self, line: &str, input: &str) -> Ended {
        let mut file = NamedTempFile::new().unwrap();
        file.write_all(input.as_bytes()).unwrap();
        Ended::of(self.command(line).stdin(file.reopen().unwrap()))
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        self.expect(0, line).stdout
    }

    /// The same, parsed. The line must ask for JSON itself.
    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(line)).expect("JSON on standard output")
    }

    /// The standard error of a command that must be refused as bad input.
    #[track_caller]
    pub fn refused(&self, line: &str) -> String {
        self.expect(2, line).stderr
    }

    #[track_caller]
    pub fn expect(&self, status: i32, line: &str) -> Ended {
        let ended = self.run(line);
        assert_eq!(ended.status, Some(status), "refugium {line}\n{}", ended.stderr);
        ended
    }

    pub fn spawn(&self, line: &str) -> Background {
        Background::of(&mut self.command(line))
    }
}

fn is_inherited_setting(name: &std::ffi::OsStr) -> bool {
    name.to_str().is_some_and(|name| name.starts_with("REFUGIUM_") || name.starts_with("SLURM_"))
}

impl Ended {
    pub fn of(command: &mut Command) -> Ended {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ended { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Background {
    pub fn of(command: &mut Command) -> Background {
        let stderr = NamedTempFile::new().unwrap();
        let mut child = command.stdout(Stdio::piped()).stderr(stderr.reopen().unwrap()).spawn().unwrap();
        Background { stdout: BufReader::new(child.stdout.take().unwrap()), child, stderr }
    }

    /// Waits for the next line of standard output, such as a server's URL.
    #[track_caller]
    pub fn line(&mut self) -> String {
        let mut line = String::new();
        assert_ne!(self.stdout.read_line(&mut line).unwrap(), 0, "no more output\n{}", self.stderr());
        line.trim_end().to_owned()
    }

    /// Standard error so far.
    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.stderr.path()).unwrap()).into_owned()
    }

    pub fn exited(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().unwrap()
    }

    /// Sends a signal, such as `INT` or `TERM`, and waits for the end.
    pub fn stop_with(self, signal: &str) -> Ended {
        self.send_signal(signal);
        self.wait()
    }

    pub fn send_signal(&self, signal: &str) {
        let kill = format!("kill -{signal} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn wait(mut self) -> Ended {
        let mut stdout = String::new();
        self.stdout.read_to_string(&mut stdout).unwrap();
        Ended { status: self.child.wait().unwrap().code(), stdout, stderr: self.stderr() }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A file of the repository, such as `benchmarks/workloads/ram.gene`.
pub fn repository(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

/// Polls until `done`, with patience enough for a loaded machine.
#[track_caller]
pub fn wait_until(what: &str, mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

#[track_caller]
pub fn assert_contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
