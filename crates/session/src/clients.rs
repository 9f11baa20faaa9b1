//! The connected clients. Each is sent a frame only when it has asked for one, so a slow client misses
//! frames and never delays the world.

use std::collections::BTreeMap;

use refugium_animals::AnimalEventKind;
use refugium_cells::Area;
use refugium_render::viewport::{Colouring, View};
use refugium_simulation::world::World;

use crate::effect::ClientId;
use crate::protocol::frame::{VisibleEvent, VisibleEventKind};

const MAX_EVENT_COUNT: usize = 200;

#[derive(Default)]
pub struct ClientSet {
    pub clients: BTreeMap<ClientId, Client>,
    pub versions: Versions,
    /// A command has changed something, which must show without waiting for a throttle.
    pub is_stale: bool,
    /// The births, attacks and deaths in view since the last frame.
    pub events: Vec<VisibleEvent>,
}

pub struct Client {
    pub is_ready: bool,
    pub has_open_dialog: bool,
    pub view: View,
    pub has_view_changed: bool,
    pub sent_versions: Option<Versions>,
}

/// How often each part of a frame has changed.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Versions {
    pub world_info: u64,
    pub overview: u64,
    pub world: u64,
}

impl Client {
    pub fn needs_frame(&self, versions: Versions, is_frame_due: bool) -> bool {
        self.is_ready && (self.has_view_changed || (is_frame_due && self.sent_versions != Some(versions)))
    }
}

impl ClientSet {
    pub fn get_or_insert(&mut self, id: ClientId) -> &mut Client {
        self.clients.entry(id).or_insert(Client {
            is_ready: false,
            has_open_dialog: false,
            view: View {
                area: Area::board(0, 0),
                pixels_per_square: 1.0,
                colouring: Colouring::Species,
                highlighted_task: None,
            },
            has_view_changed: true,
            sent_versions: None,
        })
    }

    pub fn has_open_dialog(&self) -> bool {
        self.clients.values().any(|client| client.has_open_dialog)
    }

    pub fn has_urgent_update(&self) -> bool {
        self.is_stale || self.clients.values().any(|client| client.has_view_changed)
    }

    pub fn invalidate_world(&mut self) {
        self.versions.world += 1;
        self.is_stale = true;
    }

    pub fn invalidate_world_info(&mut self) {
        self.versions.world_info += 1;
        self.invalidate_world();
    }

    /// Call after `world` has advanced.
    pub fn collect_events(&mut self, world: &mut World) {
        self.versions.world += 1;
        let World::Animals(world) = world else { return };
        for event in world.take_animal_events() {
            let (x, y) = (event.square.x, event.square.y);
            if self.clients.values().any(|client| client.view.area.contains(x, y)) {
                let kind = match event.kind {
                    AnimalEventKind::Birth { .. } => VisibleEventKind::Birth,
                    AnimalEventKind::Attack { .. } => VisibleEventKind::Attack,
                    AnimalEventKind::Death { .. } => VisibleEventKind::Death,
                };
                self.events.push(VisibleEvent { kind, x, y });
            }
        }
        self.events.drain(..self.events.len().saturating_sub(MAX_EVENT_COUNT));
    }
}
