//! The routes that change nothing.

use refugium_genebank::Bank;
use refugium_genebank_model::error::Result;
use refugium_genebank_model::read_api::{RouteVisitor, visit_read_routes};
use refugium_genebank_model::store::Store;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::api::Api;

struct RouteAdder<'a> {
    api: &'a mut Api,
    bank: &'a Bank,
}

pub(crate) fn add_routes(api: &mut Api, bank: &Bank) {
    visit_read_routes(&mut RouteAdder { api, bank });
}

impl RouteVisitor for RouteAdder<'_> {
    fn visit_route<P, A>(&mut self, path: &str, summary: &str, handler: fn(&dyn Store, P) -> Result<A>)
    where
        P: DeserializeOwned + JsonSchema + Send + 'static,
        A: Serialize + JsonSchema + 'static,
    {
        let bank = self.bank.clone();
        self.api.get(path, summary, move |parameters| handler(&*bank, parameters));
    }
}
