//! HTTP requests to a genebank's server, and the conversion of their failures.

use std::time::Duration;

use refugium_genebank_model::error::{BankError, ErrorKind, Result};
use refugium_genebank_model::label::is_unprintable;
use serde::Serialize;
use serde::de::DeserializeOwned;
use ureq::http::{Response, header};
use ureq::{Agent, Body};

use super::address::Address;
use super::proxy::select_proxy;
use crate::token::Token;

const MAX_RESPONSE_BYTES: u64 = 512 << 20;

#[derive(Clone)]
pub(super) struct HttpClient {
    address: Address,
    /// The environment variable that names the proxy in use.
    proxy_variable: Option<&'static str>,
    agent: Agent,
}

impl HttpClient {
    pub fn new(address: Address) -> Result<HttpClient> {
        let (proxy_variable, proxy) = select_proxy(&address, |name| std::env::var(name).ok())?.unzip();
        let config = Agent::config_builder()
            .proxy(proxy)
            .http_status_as_error(false)
            .max_redirects(0)
            .user_agent(concat!("refugium/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(Some(Duration::from_secs(10)))
            .timeout_connect(Some(Duration::from_secs(10)))
            .timeout_per_read(Some(Duration::from_secs(30)))
            .timeout_per_write(Some(Duration::from_secs(30)));
        #[cfg(not(target_family = "wasm"))]
        let config = config.tls_config(build_tls_config());
        Ok(HttpClient { address, proxy_variable, agent: config.build().into() })
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str, parameters: &impl Serialize) -> Result<T> {
        let query = serde_urlencoded::to_string(parameters).expect("flat parameters");
        let url = format!("{}{path}?{query}", self.address.url);
        self.parse_response(self.agent.get(url.trim_end_matches('?')).call(), None)
    }

    pub fn get_with_token<T: DeserializeOwned>(&self, path: &str, token: &Token) -> Result<T> {
        let request = self.agent.get(format!("{}{path}", self.address.url));
        self.parse_response(request.header(header::AUTHORIZATION, format_bearer(token)).call(), Some(token))
    }

    pub fn post<T: DeserializeOwned>(&self, path: &str, token: &Token, body: &impl Serialize) -> Result<T> {
        let request = self
            .agent
            .post(format!("{}{path}", self.address.url))
            .header(header::AUTHORIZATION, format_bearer(token))
            .content_type("application/json");
        self.parse_response(request.send(serde_json::to_vec(body).expect("plain data")), Some(token))
    }

    fn parse_response<T: DeserializeOwned>(
        &self,
        response: Result<Response<Body>, ureq::Error>,
        token: Option<&Token>,
    ) -> Result<T> {
        let mut response = response.map_err(|error| self.convert_transport_error(&error))?;
        let body = response.body_mut().with_config().limit(MAX_RESPONSE_BYTES).read_to_vec();
        let body = body.map_err(|error| self.convert_transport_error(&error))?;
        let status = response.status();
        if status.is_success() {
            return serde_json::from_slice(&body)
                .map_err(|_| self.unreachable_error("what answers there is no genebank"));
        }
        if let Ok(BankError { kind, message, help }) = serde_json::from_slice(&body) {
            let message = sanitize_remote_text(&message, token);
            let help = help.map(|help| sanitize_remote_text(&help, token));
            return Err(BankError { kind, message, help }.with_context(&self.address.url));
        }
        // Any other response is from a proxy, and is not final.
        let location = response.headers().get(header::LOCATION).and_then(|location| location.to_str().ok());
        Err(match location {
            Some(location) => {
                self.unreachable_error(&format!("it redirects to {}", sanitize_remote_text(location, token)))
            }
            None if status == 413 => {
                BankError::new(ErrorKind::TooLarge, "a proxy refused the request as too large")
            }
            None => self.unreachable_error(&format!("the answer is {status}")),
        })
    }

    fn convert_transport_error(&self, error: &ureq::Error) -> BankError {
        #[cfg(not(target_family = "wasm"))]
        if let ureq::Error::Io(error) = error
            && let Some(rustls::Error::InvalidCertificate(reason)) =
                error.get_ref().and_then(|cause| cause.downcast_ref())
        {
            return self
                .unreachable_error(&format!("this machine does not trust its certificate ({reason})"))
                .help(
                    "check the address, or ask the genebank's owner for the certificate of their authority; \
                 on Linux, SSL_CERT_FILE can name that file",
                );
        }
        self.unreachable_error(&error.to_string())
    }

    fn unreachable_error(&self, cause: &str) -> BankError {
        let route =
            self.proxy_variable.map(|name| format!(" through the proxy in {name}")).unwrap_or_default();
        let cause = sanitize_remote_text(cause, None);
        BankError::new(
            ErrorKind::Unreachable,
            format!("cannot reach the genebank at {}{route}: {cause}", self.address.url),
        )
        .help("to run without it, add `--bank none`, or `--bank FILE` for a genebank of your own")
    }
}

/// Uses the system's certificates, so that a school's own authority works.
#[cfg(not(target_family = "wasm"))]
fn build_tls_config() -> ureq::tls::TlsConfig {
    #[allow(
        deprecated,
        reason = "it lacks post-quantum key exchange, but the alternative takes minutes to compile"
    )]
    let provider = rustls::crypto::ring::default_provider();
    ureq::tls::TlsConfig::builder()
        .root_certs(ureq::tls::RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(std::sync::Arc::new(provider))
        .build()
}

fn format_bearer(token: &Token) -> String {
    format!("Bearer {}", token.reveal())
}

/// Makes text from the network safe for a terminal and a log.
fn sanitize_remote_text(text: &str, token: Option<&Token>) -> String {
    let redacted = token.map_or_else(|| text.to_owned(), |token| text.replace(token.reveal(), "[token]"));
    redacted.chars().filter(|&c| !is_unprintable(c)).take(1000).collect()
}
