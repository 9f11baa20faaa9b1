//! The pages, as `npm run build` makes them.

#[derive(rust_embed::Embed)]
#[folder = "bundle"]
pub struct Bundle;
