//! A server's URL, validated and normalized.

use std::net::IpAddr;

use refugium_genebank_model::error::{BankError, Result};
use ureq::http::Uri;

#[derive(Clone, Debug)]
pub(super) struct Address {
    /// Without a trailing slash.
    pub url: String,
    /// In lower case, without brackets.
    pub host: String,
    pub is_loopback: bool,
    pub is_encrypted: bool,
}

impl Address {
    /// Errors never repeat the text, in case a token was put in it.
    pub fn parse(text: &str) -> Result<Address> {
        let malformed = || {
            BankError::invalid("the genebank's address is not a URL")
                .help("it looks like https://bank.example.org")
        };
        if text.contains(['@', '?']) || text.to_ascii_lowercase().contains("rfg_") {
            return Err(BankError::invalid("a genebank's address holds no password, token or query")
                .help("give the token to `refugium bank join` when it asks, or in REFUGIUM_TOKEN"));
        }
        let uri: Uri = text.trim().parse().map_err(|_| malformed())?;
        let (Some(scheme @ ("http" | "https")), Some(authority)) = (uri.scheme_str(), uri.authority()) else {
            return Err(malformed());
        };
        let host = authority.host().trim_matches(['[', ']']).to_ascii_lowercase();
        Ok(Address {
            url: format!(
                "{scheme}://{}{}",
                authority.as_str().to_ascii_lowercase(),
                uri.path().trim_end_matches('/')
            ),
            is_loopback: host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()),
            is_encrypted: scheme == "https",
            host,
        })
    }

    /// Whether others on the network could read a token that is sent here.
    pub fn is_exposed(&self) -> bool {
        !self.is_encrypted && !self.is_loopback
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn url_is_normalized() {
        assert_eq!(
            Address::parse(" HTTPS://Bank.Example/class/#top ").unwrap().url,
            "https://bank.example/class"
        );
    }

    #[test]
    fn plain_http_is_exposed_except_on_loopback() {
        let urls = ["http://localhost:1", "http://[::1]", "https://bank.example", "http://127.0.0.1.example"];
        assert_eq!(urls.map(|url| Address::parse(url).unwrap().is_exposed()), [false, false, false, true]);
    }

    #[test]
    fn secret_in_url_is_rejected_and_not_echoed() {
        for url in
            ["https://me:secret@bank.example", "https://bank.example/?token=secret", "secret", "ftp://secret"]
        {
            assert!(!Address::parse(url).unwrap_err().to_string().contains("secret"));
        }
    }
}
