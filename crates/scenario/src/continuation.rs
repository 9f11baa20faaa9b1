//! Overrides for a world that is already running. They become timed events, so its scenario still replays it.

use serde::Deserialize;
use toml::{Table, Value};

use crate::document::{Document, deserialize_value};
use crate::event::{
    EventEntry, TimedEvent, compute_rules_at, resolve_events, resolve_set, strip_rules_prefix,
};
use crate::format::format_thousands;
use crate::normalize::normalize_table;
use crate::resolved::Scenario;
use crate::resources::{ResolveContext, ResourceLoader};
use crate::{Error, Result};

/// The override that `--reseed` stands for.
pub const RESEED_KEY: &str = "reseed";
const EVENTS_KEY: &str = "events";

#[derive(Deserialize)]
struct RawEvents {
    events: Vec<EventEntry>,
}

impl Scenario {
    /// How many events a world at `tick` has applied.
    pub fn count_events_until(&self, tick: u64) -> usize {
        self.events.partition_point(|event| event.tick <= tick)
    }

    /// The events that a world at `tick` has yet to apply, once `overrides` are made. A `reseed` comes first
    /// and changed rules second, both at `tick`. Keys under `events` edit the scenario's list, in which the
    /// past cannot change.
    pub fn resolve_continuation(
        &self,
        tick: u64,
        overrides: &[(&str, Value)],
        resources: &dyn ResourceLoader,
    ) -> Result<Vec<TimedEvent>> {
        let (past_events, future_events) = self.events.split_at(self.count_events_until(tick));
        let rules = compute_rules_at(self.rules, past_events, tick)?;
        let mut context = ResolveContext { rules, width: self.width, height: self.height, resources };
        let mut rule_changes = Table::new();
        let mut event_overrides = Vec::new();
        for (key, value) in overrides {
            let key = key.to_ascii_lowercase();
            if key.split('.').next() == Some(EVENTS_KEY) {
                event_overrides.push((key, value.clone()));
            } else {
                rule_changes.insert(key, value.clone());
            }
        }
        normalize_table(&mut rule_changes);

        let mut events = Vec::new();
        if let Some(seed) = rule_changes.remove(RESEED_KEY) {
            let entry: EventEntry = deserialize_value(Table::from_iter([(RESEED_KEY.into(), seed)]).into())?;
            events.push(EventEntry { tick: Some(tick), manual: Some(true), ..entry }.resolve(&mut context)?);
        }
        let rule_changes = strip_rules_prefix(rule_changes);
        // Repeating a command must not repeat its event.
        if rules.with_changes(&rule_changes).ok() != Some(rules) {
            let action = resolve_set(rule_changes, false, &mut context)
                .map_err(|error| error.with_key_prefix("rules"))?;
            events.push(TimedEvent { tick, action, area: None, repetition: None, is_manual: true });
        }
        if event_overrides.is_empty() {
            events.extend_from_slice(future_events);
        } else {
            events.extend(self.override_events(tick, event_overrides, context)?);
        }
        Ok(events)
    }

    /// Leaves out those that a world at `tick` has applied already.
    fn override_events(
        &self,
        tick: u64,
        overrides: Vec<(String, Value)>,
        context: ResolveContext,
    ) -> Result<Vec<TimedEvent>> {
        let stored_events = Value::try_from(&self.events).expect("a scenario holds only TOML values");
        let mut document =
            Document::from_table("the snapshot", Table::from_iter([(EVENTS_KEY.into(), stored_events)]));
        for (key, value) in overrides {
            document.set(&key, value)?;
        }
        normalize_table(document.table_mut());
        let RawEvents { events: entries } = document.deserialize_table(document.table().clone())?;

        let mut past_events = &self.events[..self.count_events_until(tick)];
        let mut indexed_entries: Vec<_> = entries.into_iter().enumerate().collect();
        indexed_entries.sort_by_key(|(_, entry)| entry.tick);
        let mut new_entries = Vec::new();
        for (index, entry) in indexed_entries {
            let Some(entry_tick) = entry.tick.filter(|&entry_tick| entry_tick <= tick) else {
                new_entries.push((index, entry));
                continue;
            };
            if let Some(past_index) = find_past_event(&entry, past_events, &context) {
                past_events = &past_events[past_index + 1..];
            } else if entry_tick == tick {
                new_entries.push((index, entry));
            } else {
                let message = format!(
                    "the world is at tick {} already, so an event at tick {} cannot be added or changed",
                    format_thousands(tick),
                    format_thousands(entry_tick)
                );
                let error = Error::input(message).help("an event's tick counts from the world's start");
                return Err(document.attach_key_span(error.key(format!("events.{index}.tick"))));
            }
        }
        resolve_events(new_entries, context).map_err(|error| document.attach_key_span(error))
    }
}

/// The index of the event that `entry` repeats, either as stored or as a user would write it.
fn find_past_event(
    entry: &EventEntry,
    past_events: &[TimedEvent],
    context: &ResolveContext,
) -> Option<usize> {
    let resolved = entry.clone().resolve(&mut ResolveContext { ..*context }).ok();
    let written = Value::try_from(entry).ok();
    past_events.iter().position(|event| {
        Some(event.tick) == entry.tick
            && (resolved.as_ref() == Some(event) || Value::try_from(event).ok() == written)
    })
}
