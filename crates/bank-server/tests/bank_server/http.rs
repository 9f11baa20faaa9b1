//! The server as any HTTP client sees it.

use refugium_genebank_model::report::Outcome::*;
use refugium_genebank_model::wire;
use serde_json::{Value, json};

use crate::*;

fn call(class: &Class, path: &str, headers: &[(&str, &str)], body: Option<String>) -> (u16, Value) {
    let agent: ureq::Agent =
        ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
    let mut request = ureq::http::Request::builder().uri(format!("{}{path}", class.url));
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    let mut response = match body {
        Some(body) => agent.run(request.method("POST").body(body).unwrap()),
        None => agent.run(request.body(()).unwrap()),
    }
    .unwrap();
    (response.status().as_u16(), serde_json::from_slice(&response.body_mut().read_to_vec().unwrap()).unwrap())
}

fn post(class: &Class, token: &str, body: String) -> (u16, Value) {
    call(class, wire::REPORTS, &[("Authorization", &format!("Bearer {token}"))], Some(body))
}

fn good_body() -> Value {
    json!([batch("run", [report(Succeeded, 1, None), report(Extinct, 2, Some(1))])])
}

#[test]
fn what_is_refused_gets_a_clear_4xx_and_changes_nothing() {
    let class = Class::new();
    let (revoked, token) = (class.token("Ada"), class.token("Ada"));
    let (revoked, token) = (revoked.reveal(), token.reveal());
    let with = |key: &str, value: Value| {
        let mut body = good_body();
        body[0]["reports"][1][key] = value;
        post(&class, token, body.to_string())
    };
    let named = |name: &str| with("label", json!({ "nickname": name }));
    let before = exported(&class.bank);
    for ((status, error), expected, says) in [
        (call(&class, wire::REPORTS, &[], Some(good_body().to_string())), 401, "needs a token"),
        (post(&class, "password", good_body().to_string()), 401, "wrong"),
        (post(&class, &format!("rfg_{:032}", 0), " ".repeat(3 << 20)), 401, "did not issue"),
        (post(&class, revoked, good_body().to_string()), 401, "revoked"),
        (post(&class, token, " ".repeat(2 * wire::MAX_BODY_BYTES)), 413, "4 MiB"),
        (post(&class, token, "[".repeat(99_999)), 400, "invalid"),
        (with("genome", json!([])), 400, "1 to 4096 words"),
        (with("genome", json!(vec![0; 4097])), 400, "1 to 4096 words"),
        (with("genome", json!([46 << 24])), 400, "opcode 46"),
        (with("id", json!("0000000000000000")), 400, "unknown field"),
        (named("<img onerror=alert(1)>"), 400, "refuses the name"),
        (named("=1+1"), 400, "refuses the name"),
        (named("a\u{1b}[2J"), 400, "control character"),
        (named(&"a".repeat(65)), 400, "longer than 64"),
        (call(&class, "/api/v1/species?limit=1001", &[], None), 400, "at most 1000"),
        (call(&class, "/api/v1/species?sort=size", &[], None), 400, "successes"),
        (call(&class, "/api/v1/draw?seed=1&count=10001", &[], None), 400, "at most 10000"),
        (call(&class, "/api/v1/find?name=nobody", &[], None), 404, "nobody"),
        (call(&class, "/api/v1/nowhere", &[], None), 404, "no such route"),
    ] {
        assert!(status == expected && error["message"].as_str().unwrap().contains(says), "{status} {error}");
        assert!([token, revoked].iter().all(|secret| !error.to_string().contains(secret)));
    }
    assert_eq!(exported(&class.bank), before);
    assert_eq!(post(&class, token, good_body().to_string()).1["new_species"], 2);
    assert_eq!(post(&class, token, good_body().to_string()).1["new_species"], 0);
    assert_eq!(call(&class, wire::SPECIES, &[], None).1["species"][0]["name"], genome(1).id().to_string());
}

#[test]
fn one_tokens_haste_does_not_slow_another() {
    let class = Class::with(Settings { reports_per_second: 1, ..Settings::default() });
    let (hasty, calm) = (class.token("Ada"), class.token("Ben"));
    let statuses =
        [&hasty, &hasty, &calm].map(|token| post(&class, token.reveal(), good_body().to_string()).0);
    assert_eq!(statuses, [200, 429, 200]);
}

#[test]
fn on_loopback_only_known_host_names_are_answered() {
    let class = Class::with(Settings { names: vec!["bank.example".into()], ..Settings::default() });
    let statuses = ["localhost:80", "[::1]:80", "Bank.Example", "other.example"]
        .map(|host| call(&class, wire::HEALTH, &[("Host", host)], None).0);
    assert_eq!(statuses, [200, 200, 200, 403]);
}

#[test]
fn the_description_is_complete_and_its_routes_exist() {
    let class = Class::new();
    let (_, description) = call(&class, "/openapi.json", &[], None);
    for reference in description.to_string().split("\"$ref\":\"#").skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(description.pointer(pointer).is_some(), "{pointer}");
    }
    let paths = description["paths"].as_object().unwrap();
    assert_eq!(paths.len(), 11);
    for (path, methods) in paths {
        for (method, operation) in methods.as_object().unwrap() {
            let needs_parameters = operation["parameters"].to_string().contains("\"required\":true");
            let expected = if operation.get("security").is_some() {
                401
            } else if needs_parameters {
                400
            } else {
                200
            };
            assert_eq!(
                call(&class, path, &[], (method == "post").then(String::new)).0,
                expected,
                "{method} {path}"
            );
        }
    }
}
