//! A genebank that `bank serve` shares, and the people who join it.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Background, Ended, Sandbox, assert_contains, repository, wait_until};

/// Small, so that many can run at once, and with mortality, so that species keep coming and going.
const WORLD: &str = "--set width=30 --set height=20 --set rules.mortality=1e-4 --set rules.success_at=20";

/// The owner's sandbox, whose default bank is served.
struct Class {
    owner: Sandbox,
    url: String,
    server: Option<Background>,
}

/// Someone with a machine of their own, and no REFUGIUM_BANK.
struct Student(Sandbox);

/// Successes and extinctions, by the name of each species that has any.
type Scores = BTreeMap<String, [u64; 2]>;

impl Class {
    fn new() -> Class {
        let owner = Sandbox::new();
        let mut server = owner.spawn("bank serve --port 0");
        Class { url: server.line(), server: Some(server), owner }
    }

    fn address(&self) -> &str {
        self.url.strip_prefix("http://").unwrap()
    }

    fn kill(&mut self) -> Ended {
        self.server.take().unwrap().stop_with("KILL")
    }

    fn restart(&mut self) {
        wait_until("the port is free", || TcpListener::bind(self.address()).is_ok());
        let port = self.url.rsplit(':').next().unwrap();
        let mut server = self.owner.spawn(&format!("bank serve --port {port}"));
        assert_eq!(server.line(), self.url);
        self.server = Some(server);
    }

    fn token(&self, person: &str) -> String {
        self.owner.ok(&format!("bank token new {person} --replace")).trim().into()
    }

    fn admit(&self, person: &str) -> Student {
        let student = Student(Sandbox::new());
        student.join(self, &self.token(person));
        student
    }

    /// The status and the body of the answer.
    fn request(&self, target: &str, token: Option<&str>, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(self.address()).unwrap();
        let authorization =
            token.map(|token| format!("Authorization: Bearer {token}\r\n")).unwrap_or_default();
        let headers = format!("Host: localhost\r\nConnection: close\r\nContent-Length: {}\r\n", body.len());
        stream
            .write_all(format!("{target} HTTP/1.1\r\n{headers}{authorization}\r\n{body}").as_bytes())
            .unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.into())
    }

    /// In the habitat of [`WORLD`].
    fn scores(&self) -> Scores {
        let all = self.owner.json(&format!("bank list --json {WORLD}"));
        let score = |species: &Value| {
            let counts = ["successes", "extinctions"].map(|count| species[count].as_u64().unwrap());
            (species["name"].as_str().unwrap().to_owned(), counts)
        };
        all.as_array().unwrap().iter().map(score).filter(|(_, counts)| *counts != [0, 0]).collect()
    }
}

impl Student {
    fn command(&self, line: &str) -> Command {
        let mut command = self.0.command(line);
        command.env_remove("REFUGIUM_BANK");
        command
    }

    #[track_caller]
    fn expect(&self, status: i32, line: &str) -> String {
        let ended = Ended::of(&mut self.command(line));
        assert_eq!(ended.status, Some(status), "refugium {line}\n{}", ended.stderr);
        ended.stdout + &ended.stderr
    }

    fn join(&self, class: &Class, token: &str) {
        let joined = self.0.run_with_input(&format!("bank join {}", class.url), token);
        assert_contains(&joined.stdout, &["Joined", &class.url]);
    }

    /// Starts an endless run that keeps its records in the folder `runSEED`.
    fn start_run(&self, seed: u64) -> Background {
        let line = format!("run {WORLD} --seed {seed} --ticks forever --threads 1 --out run{seed}");
        Background::of(&mut self.command(&line))
    }

    fn wait_for_start(&self, seed: u64) {
        wait_until("the run has begun", || self.0.path(&format!("run{seed}/phylogeny.csv")).exists());
    }

    fn has_queued_reports(&self) -> bool {
        let is_parcel = |file: &PathBuf| {
            file.iter().any(|part| part == "queue") && file.extension().is_some_and(|it| it == "json")
        };
        files_under(&self.0.path("")).iter().any(is_parcel)
    }

    /// What the runs' own logs say that they scored.
    fn logged_scores(&self, seeds: impl IntoIterator<Item = u64>) -> Scores {
        let mut scores = Scores::new();
        for seed in seeds {
            let log = csv::Reader::from_path(self.0.path(&format!("run{seed}/events.csv"))).unwrap();
            for row in log.into_deserialize::<BTreeMap<String, String>>().map(Result::unwrap) {
                if let Some(count) = ["1", "-1"].iter().position(|score| *score == row["score"]) {
                    scores.entry(row["species"].clone()).or_default()[count] += 1;
                }
            }
        }
        scores
    }
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().flat_map(|entry| files_under(&entry.path())).collect(),
        Err(_) => vec![path.into()],
    }
}

#[test]
fn thirty_runs_outlive_a_killed_server_and_the_totals_agree() {
    let mut class = Class::new();
    let student = class.admit("Ada");
    let mut runs: Vec<_> = (1..=30).map(|seed| student.start_run(seed)).collect();
    (1..=30).for_each(|seed| student.wait_for_start(seed));
    wait_until("scores arrive", || !class.scores().is_empty());
    class.kill();
    wait_until("reports queue", || student.has_queued_reports());
    class.restart();
    runs.retain_mut(|run| run.exited().inspect(|status| assert!(status.success())).is_none());
    assert!(!runs.is_empty());
    std::thread::scope(|scope| {
        for run in runs {
            scope.spawn(|| assert_contains(&run.stop_with("INT").stdout, &["Genebank"]));
        }
    });
    assert_contains(&student.expect(0, "bank send"), &["No reports wait"]);
    let logged = student.logged_scores(1..=30);
    assert!((0..2).all(|count| logged.values().map(|counts| counts[count]).sum::<u64>() >= 10));
    assert_eq!(class.scores(), logged);
}

#[test]
fn reports_that_a_run_left_behind_are_sent_later_even_with_a_new_token() {
    let mut class = Class::new();
    let student = class.admit("Ada");
    let run = student.start_run(1);
    student.wait_for_start(1);
    class.kill();
    wait_until("reports queue", || student.has_queued_reports());
    assert_contains(&run.stop_with("INT").stdout, &["wait on this machine"]);
    class.owner.ok("bank token revoke Ada");
    class.restart();
    assert_contains(&student.expect(2, "bank send"), &["revoked"]);
    student.join(&class, &class.token("Ada"));
    assert!(!student.has_queued_reports());
    assert_eq!(class.scores(), student.logged_scores([1]));
}

#[test]
fn run_warns_of_a_revoked_token_and_uses_its_replacement() {
    let class = Class::new();
    let student = class.admit("Ada");
    let run = student.start_run(1);
    student.wait_for_start(1);
    class.owner.ok("bank token revoke Ada");
    wait_until("the run warns", || run.stderr().contains("revoked"));
    student.join(&class, &class.token("Ada"));
    let output = run.stop_with("INT");
    assert!(!student.has_queued_reports(), "{}", output.stdout);
    assert_eq!(class.scores(), student.logged_scores([1]));
}

#[test]
fn joining_replaces_a_rejected_token_in_the_environment() {
    let class = Class::new();
    let student = Student(Sandbox::new());
    let old_token = class.token("Ada");
    student.0.write("new-token", class.token("Ada"));
    let run_with_old_token = |line: &str| {
        let stdin = fs::File::open(student.0.path("new-token")).unwrap();
        student.command(line).env("REFUGIUM_TOKEN", &old_token).stdin(stdin).output().unwrap()
    };
    let run = format!("run --ticks 1 --bank {}", class.url);
    assert_contains(
        &String::from_utf8_lossy(&run_with_old_token(&run).stderr),
        &["REFUGIUM_TOKEN", "revoked"],
    );
    assert!(run_with_old_token(&format!("bank join {}", class.url)).status.success());
    assert!(run_with_old_token(&run).status.success());
}

#[test]
fn http_bank_uses_only_the_proxies_that_curl_would() {
    let class = Class::new();
    let (student, token) = (Student(Sandbox::new()), class.token("Ada"));
    // `127.1` resolves to loopback without DNS, but is not exempt from proxies as `127.0.0.1` is.
    let url = class.url.replace("127.0.0.1", "127.1");
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy_url = format!("http://{}", proxy.local_addr().unwrap());
    let (sender, connections) = std::sync::mpsc::channel();
    std::thread::spawn(move || proxy.incoming().try_for_each(|_stream| sender.send(())));
    for (variable, no_proxy, is_proxied) in [
        ("https_proxy", "", false),
        ("HTTPS_PROXY", "", false),
        ("HTTP_PROXY", "", false),
        ("http_proxy", "", true),
        ("ALL_PROXY", "other", true),
        ("http_proxy", "other, 127.1", false),
    ] {
        let mut command = student.command(&format!("bank join {url} --allow-http"));
        for name in ["http_proxy", "https_proxy", "all_proxy", "no_proxy"] {
            command.env_remove(name).env_remove(name.to_uppercase());
        }
        let output = Ended::of(
            command.env("REFUGIUM_TOKEN", &token).env(variable, &proxy_url).env("no_proxy", no_proxy),
        );
        assert_eq!(connections.try_iter().count() > 0, is_proxied, "{variable}");
        // Only this mock proxy fails to answer. The server's own answer is that it has no such name.
        assert_contains(&output.stderr, &[if is_proxied { variable } else { "host name" }]);
    }
}

#[test]
fn endless_seasons_outwait_a_server_that_is_down() {
    let mut class = Class::new();
    let student = class.admit("Ada");
    let run = Background::of(&mut student.command("run --ticks 2000 --seasons forever --out night"));
    let seasons = || files_under(&student.0.path("night/seasons")).len();
    wait_until("seasons pass", || seasons() > 1);
    class.kill();
    wait_until("the run says that it waits", || run.stderr().contains("the next season waits"));
    let before = seasons();
    class.restart();
    wait_until("the seasons go on", || seasons() > before + 1);
}

#[test]
fn a_class_list_becomes_authors_on_the_leaderboard() {
    let class = Class::new();
    class.owner.write("class.csv", "Year 9\r\nSurname;First name\r\nLovelace;Ada\r\nIto;Zoë\r\n");
    assert_contains(&class.owner.ok("bank token new --from class.csv --out tokens.csv"), &["2 tokens"]);
    assert_contains(&class.owner.refused("bank token new Ben --out tokens.csv"), &["tokens.csv exists"]);
    assert_eq!(class.owner.json("bank token new --from class.csv --json"), json!([]));
    assert_eq!(class.owner.json("bank token list --json").as_array().unwrap().len(), 2);
    let tokens = class.owner.read("tokens.csv");
    let student = Student(Sandbox::new());
    student.join(&class, tokens.lines().find_map(|row| row.strip_prefix("Zoë Ito,")).unwrap());

    let before = class.owner.ok("bank export");
    let ram = fs::read_to_string(repository("benchmarks/workloads/ram.gene")).unwrap();
    student.0.write("lynx.gene", format!("nop 77\n{ram}"));
    student.0.write("alone.toml", "world = 'animals'\n[[animals]]\nspecies = 'lynx'\ncount = 15\n");
    student.expect(0, "bank add lynx.gene --author 'Ada Lovelace'");
    student.expect(0, "run alone.toml --seed 1 --ticks 30000");
    assert_contains(&student.expect(0, "bank send"), &["No reports wait"]);
    let authors = class.owner.json("bank leaders --json")["authors"].clone();
    assert!(authors[0]["author"] == "Zoë Ito" && authors[0]["descendants"] != 0, "{authors}");
    for command in ["list --json", "show lynx", "lineage lynx", "leaders", "habitats", "export"] {
        let command = format!("bank {command}");
        assert_eq!(student.expect(0, &command), class.owner.ok(&command));
    }
    assert_contains(&student.expect(2, "bank prune"), &["owner"]);

    class.owner.ok("bank token undo 'zoe\u{308} ito'");
    assert_eq!(class.owner.ok("bank export"), before);
    assert_contains(&student.expect(0, "bank leave"), &["Left"]);
    assert_contains(&student.expect(0, "run --ticks 1"), &["genebank.db"]);
}

#[test]
fn each_refusal_is_a_clear_4xx_and_changes_nothing() {
    let class = Class::new();
    assert!(class.url.starts_with("http://127.0.0.1:"));
    let (revoked, wrong, good) = (class.token("Ada"), format!("rfg_{:032}", 0), class.token("Ada"));
    let body = |genome: Value, nickname: &str| {
        let episodes = json!([{ "habitat": "animals" }]);
        let second = json!({ "genome": genome, "label": { "nickname": nickname }, "episodes": episodes });
        json!([{ "genome": [1], "episodes": episodes }, second]).to_string()
    };
    let (valid, before) = (body(json!([2]), "lynx"), class.owner.ok("bank export"));
    for (token, body, status, says) in [
        (None, valid.clone(), 401, "needs a token"),
        (Some(&wrong), valid.clone(), 401, "token is wrong"),
        (Some(&revoked), valid.clone(), 401, "revoked"),
        (Some(&good), valid.clone() + &" ".repeat(4 << 20), 413, "4 MiB"),
        (Some(&good), body(json!([46 << 24]), "lynx"), 400, "opcode 46"),
        (Some(&good), body(json!([2]), "<b>lynx</b>"), 400, "refuses the name"),
    ] {
        let answer = class.request("POST /api/v1/entries", token.map(String::as_str), &body);
        assert!(answer.0 == status && answer.1.contains(says), "{answer:?}");
    }
    assert_eq!(class.owner.ok("bank export"), before);
    assert_eq!(class.request("POST /api/v1/entries", Some(&good), &valid).0, 200);
    assert_eq!(
        ["GET /health", "GET /openapi.json"].map(|target| class.request(target, None, "").0),
        [200; 2]
    );
}

#[test]
fn no_token_appears_in_messages_logs_or_files() {
    let mut class = Class::new();
    let (student, token, url) = (Student(Sandbox::new()), class.token("Ada"), class.url.clone());
    student.join(&class, &token);
    let mut said = student.expect(0, "run --ticks 5000 --out run --save saved --state state.json");
    for mistake in [
        format!("bank join {url} {token}"),
        format!("bank join {url} --token {token}"),
        format!("bank join {token}"),
        format!("run --bank {url}/?token={token}"),
        format!("run --bank {}", url.replace("://", &format!("://ada:{token}@"))),
    ] {
        said += &student.expect(2, &mistake);
    }
    said += &class.owner.refused(&format!("bank token revoke {token}"));
    said += &class.owner.ok("bank token revoke Ada");
    said += &student.expect(2, "run");
    said += &Ended::of(student.command("run").env("REFUGIUM_TOKEN", format!("{token}0"))).stderr;
    said += &class.owner.ok("bank token list --json");
    said += &class.kill().stderr;
    said += &student.expect(1, "run");
    let secret = &token["rfg_".len()..];
    assert!(!said.contains(secret), "{said}");

    let readable = |file: &PathBuf| {
        let mut bytes = fs::read(file).unwrap();
        if file.ends_with("saved") || file.extension().is_some_and(|it| it == "snapshot") {
            const HEADER: usize = 32;
            bytes = zstd::decode_all(&bytes[HEADER..]).unwrap();
        }
        String::from_utf8_lossy(&bytes).into_owned()
    };
    let files = [&class.owner, &student.0].into_iter().flat_map(|sandbox| files_under(&sandbox.path("")));
    let holders: Vec<_> = files.filter(|file| readable(file).contains(secret)).collect();
    assert!(matches!(&holders[..], [only] if only.ends_with("token.json")), "{holders:?}");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&holders[0].metadata().unwrap()) & 0o077, 0);
}

#[test]
fn a_run_that_cannot_reach_or_write_to_its_bank_says_how_to_do_without() {
    let mut class = Class::new();
    let (stranger, student) = (Student(Sandbox::new()), class.admit("Ada"));
    stranger.expect(0, &format!("bank list --bank {}", class.url));
    assert_contains(&stranger.expect(2, &format!("run --bank {}", class.url)), &["token", "--bank none"]);
    class.kill();
    assert_contains(&student.expect(1, "run"), &["cannot reach", &class.url, "--bank none"]);
    student.expect(0, "run --ticks 10 --bank none");
}
