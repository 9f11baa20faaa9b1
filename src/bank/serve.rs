//! `bank serve`.

use std::net::{IpAddr, SocketAddr};
use std::sync::atomic::Ordering;
use std::time::Duration;

use clap::Args;
use refugium_bank_server::{Server, Settings};
use refugium_genebank::Bank;
use refugium_scenario::error::{Error, Result};
use refugium_scenario::format::format_command_line;
use refugium_scenario::kind::WorldKind;
use serde_json::json;

use super::output::{Output, print_note};
use super::target::BankTarget;
use crate::signals::Interrupt;

#[derive(Args)]
pub struct Serve {
    /// The port; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 7575)]
    port: u16,
    /// The address to listen on; 0.0.0.0 lets other machines connect, unencrypted
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    host: IpAddr,
    /// The host name under which a proxy passes requests on, such as bank.example.org
    #[arg(long, value_parser = host_name)]
    name: Vec<String>,
    /// How many reports a second each token may send
    #[arg(long, value_name = "N", default_value_t = Settings::DEFAULT_RATE)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    rate: u32,
}

impl Serve {
    pub fn run(self, target: &BankTarget, output: &mut Output) -> Result<()> {
        let interrupt = Interrupt::listen()?;
        let file = target.open_file("serve it")?;
        let bank = Bank::new(file.clone());
        // Otherwise the first person to bring the founders would be taken for their author.
        for kind in [WorldKind::Animals, WorldKind::Meadow] {
            bank.insert_founders(kind.name(), kind.founders())?;
        }
        let address = SocketAddr::new(self.host, self.port);
        let settings = Settings { address, names: self.name, reports_per_second: self.rate };
        let server =
            Server::bind(file.clone(), settings, refugium_server::bank_pages(bank)).map_err(|cause| {
                Error::system(format!("cannot listen on {address}: {cause}"))
                    .help("choose another --port or --host")
            })?;
        let url = server.url().map_err(Error::system)?;
        output.print(&json!({ "url": url }), || url.clone())?;
        output.out.flush()?;

        let path = file.path().display().to_string();
        print_note(&format!("Serving {path}. Ctrl-C stops."));
        if !self.host.is_loopback() {
            print_note("Whoever can reach this address can read the genebank, and nothing is encrypted.");
        }
        if file.list_tokens()?.iter().all(|token| token.revoked) {
            let command = format_command_line(&["bank", "token", "new", "NAME", "--bank", &path]);
            print_note(&format!("Nobody can write to it yet. To let someone:\n  {command}"));
        }
        let until_interrupted = move || {
            while !interrupt.flag.load(Ordering::Relaxed) {
                std::thread::sleep(Duration::from_millis(50));
            }
        };
        server.run_until(until_interrupted).map_err(Error::system)
    }
}

/// People paste the whole URL.
fn host_name(text: &str) -> Result<String, String> {
    let host = text.rsplit("://").next().and_then(|rest| rest.split(['/', ':']).next());
    host.filter(|host| !host.is_empty()).map(String::from).ok_or_else(|| "it names no host".into())
}
