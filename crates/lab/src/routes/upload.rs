//! Opens the world of an uploaded file or of a link.

use refugium_genebank_model::label::Label;
use refugium_scenario::config::ScenarioConfig;
use refugium_scenario::presets::Preset;
use refugium_scenario::resources::{Draw, decode_toml};
use refugium_scenario::{Error, Result};
use refugium_session::world::Origin;
use refugium_simulation::run::Run;
use refugium_simulation::snapshot::{Snapshot, is_snapshot};

use super::files::{build_size_error, describe_outcome};
use crate::host::HostHandle;
use crate::host::tasks::{PreparedWorld, TaskContext};
use crate::message::{Request, Response};
use crate::platform::Platform;

#[derive(Default)]
struct UploadQuery {
    /// The file's name, only for messages and the title.
    name: String,
    /// It stands in for the file.
    preset: Option<Preset>,
    draw: Draw,
    is_paused: bool,
    /// Every other parameter, as for `--set`.
    assignments: Vec<String>,
}

pub async fn open_upload(host: &impl HostHandle, request: Request) -> Response {
    let opened = async {
        let context = host.call(|host| host.context.clone()).await?;
        let prepared = prepare_upload(&context, request).await?;
        host.call(move |host| host.open_world(*prepared)).await
    };
    describe_outcome(opened.await)
}

pub async fn prepare_upload<P: Platform>(
    context: &TaskContext<P>,
    request: Request,
) -> Result<Box<PreparedWorld>> {
    let query = UploadQuery::parse(&request)?;
    let bytes = request.body.ok_or_else(|| build_size_error("refugium serve FILE"))?;
    let origin = Origin::new(query.get_title());
    let mut prepared = if is_snapshot(&bytes) {
        if let Some(assignment) = query.assignments.first() {
            return Err(Error::input(format!(
                "a snapshot keeps its settings, so `{assignment}` cannot apply"
            )));
        }
        let Snapshot { run, unsent, .. } = Snapshot::decode(&bytes, P::MAX_UNPACKED_BYTES)?;
        context.prepare_run(run, origin, unsent, None)?
    } else {
        let config = query.build_config(&bytes)?;
        context
            .create_world(origin, |resources, entropy| {
                Run::from_config(&config, resources, query.draw, entropy)
            })
            .await?
    };
    prepared.is_paused = query.is_paused;
    Ok(prepared)
}

impl UploadQuery {
    fn parse(request: &Request) -> Result<UploadQuery> {
        let mut query = UploadQuery::default();
        for (key, value) in request.parse_query::<Vec<(String, String)>>()? {
            match key.as_str() {
                "name" => query.name = value,
                "preset" => query.preset = Some(Preset::find(&value)?),
                "draw" => query.draw = value.parse()?,
                "paused" => query.is_paused = value != "false",
                _ => query.assignments.push(format!("{key}={value}")),
            }
        }
        Ok(query)
    }

    fn get_title(&self) -> String {
        let stem = self.name.rsplit_once('.').map_or(&*self.name, |(stem, _)| stem);
        let default = self.preset.map_or("upload", |preset| preset.name);
        Label::sanitize(stem, None).nickname.unwrap_or_else(|| default.into())
    }

    fn build_config(&self, file: &[u8]) -> Result<ScenarioConfig> {
        let text = decode_toml(&self.name, file)?;
        if text.contains('\0') {
            return Err(Error::input("this is neither a scenario nor a snapshot"));
        }
        let mut config = match self.preset {
            Some(preset) => preset.to_config(),
            None => ScenarioConfig::parse(&self.name, &text)?,
        };
        for assignment in &self.assignments {
            config.assign(assignment)?;
        }
        Ok(config)
    }
}
