//! Selects a proxy from the environment by curl's rules.
//!
//! ureq's own selection takes the first variable that is set, whatever the URL's scheme.

use std::net::IpAddr;

use refugium_genebank_model::error::{BankError, Result};
use ureq::Proxy;

use super::address::Address;

/// Returns the proxy for `address`, with the name of the variable that sets it.
///
/// Unlike curl, this never proxies loopback, where a token may be sent unencrypted without consent.
pub(super) fn select_proxy(
    address: &Address,
    read_variable: impl Fn(&str) -> Option<String>,
) -> Result<Option<(&'static str, Proxy)>> {
    let find_first_set = |names: &[&'static str]| {
        names.iter().find_map(|&name| Some((name, read_variable(name).filter(|value| !value.is_empty())?)))
    };
    let no_proxy = find_first_set(&["no_proxy", "NO_PROXY"]).unwrap_or_default().1;
    if address.is_loopback || matches_no_proxy(&address.host, &no_proxy) {
        return Ok(None);
    }
    // curl ignores HTTP_PROXY, which a request header can set in a CGI program.
    let names: &[&str] = if address.is_encrypted {
        &["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]
    } else {
        &["http_proxy", "all_proxy", "ALL_PROXY"]
    };
    let Some((name, url)) = find_first_set(names) else { return Ok(None) };
    // The message omits `url`, which may contain a password.
    let proxy = Proxy::new(&url).map_err(|_| {
        BankError::invalid(format!("the variable {name} is not the URL of a proxy"))
            .help(format!("correct it, or add {} to no_proxy", address.host))
    })?;
    Ok(Some((name, proxy)))
}

fn matches_no_proxy(host: &str, no_proxy: &str) -> bool {
    if no_proxy == "*" {
        return true;
    }
    let mut patterns = no_proxy.split([',', ' ', '\t']).filter(|pattern| !pattern.is_empty());
    match host.parse() {
        Ok(ip_address) => patterns.any(|pattern| matches_network(ip_address, pattern)),
        Err(_) => patterns.any(|pattern| matches_domain(host, pattern)),
    }
}

fn matches_domain(host: &str, pattern: &str) -> bool {
    let domain = pattern.trim_matches('.').to_ascii_lowercase();
    let prefix = host.trim_end_matches('.').strip_suffix(&domain);
    prefix.is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('.'))
}

/// `pattern` is an IP address, or a network in CIDR notation.
fn matches_network(ip_address: IpAddr, pattern: &str) -> bool {
    match pattern.parse::<ipnet::IpNet>() {
        Ok(network) => network.contains(&ip_address),
        Err(_) => pattern.parse() == Ok(ip_address),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `variables` is a list of `name=value`, separated by semicolons.
    fn select_variable(url: &str, variables: &str) -> Result<Option<&'static str>> {
        let read_variable = |name: &str| {
            variables.split(';').find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
        };
        Ok(select_proxy(&Address::parse(url)?, read_variable)?.map(|(name, _)| name))
    }

    #[test]
    fn proxy_variable_depends_on_scheme() {
        for (variables, expected_for_http, expected_for_https) in [
            ("https_proxy=p:1", None, Some("https_proxy")),
            ("HTTPS_PROXY=p:1;HTTP_PROXY=p:1", None, Some("HTTPS_PROXY")),
            ("http_proxy=p:1", Some("http_proxy"), None),
            ("HTTPS_PROXY=p:1;https_proxy=p:1;ALL_PROXY=p:1", Some("ALL_PROXY"), Some("https_proxy")),
            ("ALL_PROXY=p:1;all_proxy=p:1;http_proxy=p:1", Some("http_proxy"), Some("all_proxy")),
            ("http_proxy=;https_proxy=;all_proxy=p:1", Some("all_proxy"), Some("all_proxy")),
            ("all_proxy=p:1;NO_PROXY=bank.example", None, None),
            ("all_proxy=p:1;NO_PROXY=*;no_proxy=other", Some("all_proxy"), Some("all_proxy")),
        ] {
            assert_eq!(
                select_variable("http://bank.example", variables),
                Ok(expected_for_http),
                "{variables}"
            );
            assert_eq!(
                select_variable("https://bank.example", variables),
                Ok(expected_for_https),
                "{variables}"
            );
            assert_eq!(select_variable("http://localhost:1", variables), Ok(None), "{variables}");
        }
    }

    #[test]
    fn no_proxy_matches_domains_and_networks() {
        for (host, no_proxy, is_direct) in [
            ("bank.example.org", "*", true),
            ("bank.example.org", "other, EXAMPLE.org", true),
            ("Example.org.:7575", ".example.org", true),
            ("badexample.org", "example.org", false),
            ("bank.example.org", "*.example.org,*", false),
            ("192.0.2.20", "192.0.2.20", true),
            ("192.0.2.20", "2.20,192.0.2.2", false),
            ("192.0.2.20:7575", "192.0.2.0/24", true),
            ("192.0.2.20", "192.0.2.0/28", false),
            ("[2001:db8::1]", "2001:db8::/32", true),
        ] {
            let variable =
                select_variable(&format!("http://{host}"), &format!("http_proxy=p:1;no_proxy={no_proxy}"));
            assert_eq!(variable.unwrap().is_none(), is_direct, "{host} with {no_proxy}");
        }
    }

    #[test]
    fn invalid_proxy_error_names_variable_and_omits_value() {
        let error = select_variable("https://bank.example", "https_proxy=ftp://me:secret@p").unwrap_err();
        assert!(error.message.contains("https_proxy") && !error.to_string().contains("secret"), "{error}");
    }
}
