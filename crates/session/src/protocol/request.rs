//! What a client asks for.

use std::collections::BTreeMap;

use refugium_cells::Area;
use refugium_render::viewport::View;
use refugium_scenario::Error;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::problem::Problem;

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    /// The client has drawn its last frame and can take another.
    Ready,
    View {
        view: View,
    },
    /// Whether the client shows a dialog, which delays the next season.
    Dialog {
        is_open: bool,
    },
    Command {
        id: u64,
        command: Command,
    },
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Reply {
    pub id: u64,
    pub problem: Option<Problem>,
}

/// Form fields arrive as they were typed, and species as their ids.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Command {
    Play,
    Pause,
    Step {
        ticks: i32,
    },
    /// Flat out if `ticks_per_second` is absent.
    Speed {
        ticks_per_second: Option<u32>,
    },
    Seek {
        tick: u64,
        pause: Option<bool>,
    },
    SwitchBranch {
        id: u64,
    },
    DeleteBranch {
        id: u64,
    },

    /// Follows the entity with this `id` if it is alive, or else the nearest within `reach` of the square.
    Follow {
        x: u32,
        y: u32,
        id: Option<u64>,
        reach: u32,
    },
    FollowAnimal {
        id: u64,
    },
    Unfollow,
    SelectSpecies {
        episode: Option<u64>,
    },

    Place {
        area: Area,
        species: Option<String>,
    },
    Remove {
        area: Area,
    },
    Food {
        area: Area,
        amount: u32,
    },
    /// Builds walls on `area`, or removes them.
    Walls {
        area: Area,
        is_wall: bool,
    },
    Fertility {
        area: Area,
        amount: u32,
    },
    Release {
        species: String,
        count: String,
    },
    Rules {
        values: BTreeMap<String, String>,
    },

    /// Starts a world from `preset`, or else from the settings of this one.
    Start {
        preset: Option<String>,
        values: BTreeMap<String, String>,
    },
    NextSeason,
    FreshFounders,
    /// Starts a world that keeps evolving, from the species of this one.
    TakeAlong,
    OpenWorld {
        id: String,
    },
    DeleteWorlds {
        ids: Vec<String>,
    },
    /// Replaces the world although it could not be saved.
    ConfirmSwitch,
    CancelSwitch,
    Dismiss {
        notice: NoticeKind,
    },

    /// An absent `nickname` is left unchanged, and an empty one is removed.
    Label {
        species: String,
        nickname: Option<String>,
        #[serde(default)]
        add_tags: Vec<String>,
        #[serde(default)]
        remove_tags: Vec<String>,
    },
    Join {
        url: String,
        token: String,
    },
    Leave,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NoticeKind {
    /// Dismissing it also stops the countdown to the next season.
    SeasonEnd,
    PreviousSeason,
    Resume,
    BankChange,
    WorldNotice,
    /// Dismissing it stops the replay.
    Backfill,
    Hint,
}

/// The error is the reply to send.
pub fn parse_request(text: &str) -> Result<Request, Box<Reply>> {
    serde_json::from_str(text).map_err(|cause| {
        let json: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
        let error = Error::input(format!("the request is malformed: {cause}"));
        Box::new(Reply { id: json["id"].as_u64().unwrap_or(0), problem: Some(error.into()) })
    })
}

impl Reply {
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a reply is plain data")
    }
}
