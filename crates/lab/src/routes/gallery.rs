//! The presets, each with a thumbnail that is made by running it.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use refugium_scenario::Result;
use refugium_scenario::presets::Preset;

use crate::job::{Job, JobRunner};
use crate::message::Response;
use crate::wire::PresetCard;

pub fn list_presets() -> Result<Response> {
    let mut cards = Vec::new();
    for preset in Preset::ALL {
        let kind = preset.to_config().resolve_rules()?.kind();
        cards.push(PresetCard { name: preset.name, description: preset.description(), kind });
    }
    Ok(Response::from_json(&cards))
}

pub async fn get_thumbnail(jobs: &impl JobRunner, name: &str) -> Result<Response> {
    static THUMBNAILS: Mutex<BTreeMap<&str, Response>> = Mutex::new(BTreeMap::new());
    let lock_thumbnails = || THUMBNAILS.lock().unwrap_or_else(PoisonError::into_inner);
    let name = Preset::find(name)?.name;
    if let Some(thumbnail) = lock_thumbnails().get(name) {
        return Ok(thumbnail.clone());
    }
    let response = jobs.run_job(Job::Thumbnail { preset: name.into() }).await?;
    if response.is_success() {
        lock_thumbnails().insert(name, response.clone());
    }
    Ok(response)
}
