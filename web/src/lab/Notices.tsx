import { useComputed } from "@preact/signals";
import { X } from "lucide-preact";
import { workerLab } from "../api";
import { capitalised, grouped, percent } from "../format";
import { IconButton } from "../ui/IconButton";
import { Problem } from "../ui/Problem";
import { about, isDisconnected, overview, status } from "./connection";
import { act, lastError, noun, open, selectSpecies, setSpeed, speedIndex } from "./state";
import { MARKER_SIGNS } from "./Timeline";

/** Everything that floats over the world. */
export function Notices() {
  return (
    <>
      <div class="cards">
        {lastError.value && (
          <div class="card">
            <Problem problem={lastError.value} />
            <IconButton
              icon={X}
              label="Dismiss"
              onClick={() => {
                lastError.value = null;
              }}
            />
          </div>
        )}
        <WorldNotice />
        <BankChange />
        <ResumeOffer />
        <PreviousSeason />
        <SeasonEnd />
      </div>
      <div class="cards low">
        <Progress />
        <Notification />
        <Hint />
      </div>
    </>
  );
}

/** Conditions that put work at risk. They show on every page for as long as they hold. */
export function Warnings() {
  const warnings = status.value?.warnings ?? [];
  return (
    <div class="warnings">
      {isDisconnected.value ? (
        <Problem
          problem={
            workerLab?.failure.value ?? {
              message: "Refugium has stopped",
              help: "start it again and it will offer to continue this world",
            }
          }
        />
      ) : (
        warnings.map((warning) => <Problem key={warning.message} problem={warning} />)
      )}
    </div>
  );
}

function WorldNotice() {
  const notice = about.value?.notice;
  if (!notice) return null;
  return (
    <div class="card">
      <Problem problem={notice} />
      <IconButton icon={X} label="Dismiss" onClick={() => act({ do: "dismiss", notice: "world_notice" })} />
    </div>
  );
}

/** A world reports to the genebank that it began with, whatever the user has joined since. */
function BankChange() {
  const world = about.value;
  if (!world?.has_bank_changed) return null;
  return (
    <section class="card" aria-label="Genebank changed">
      <p>
        This world still reports to <b>{world.reports_to ?? "no genebank"}</b>. A new world will use{" "}
        <b>{world.bank ?? "no genebank"}</b>.
      </p>
      <button type="button" class="primary" onClick={() => act({ do: "start", values: {} })}>
        Start a new world
      </button>
      <IconButton
        icon={X}
        label="Keep this world"
        onClick={() => act({ do: "dismiss", notice: "bank_change" })}
      />
    </section>
  );
}

function ResumeOffer() {
  const world = about.value?.resumable_world;
  if (!world) return null;
  return (
    <section class="card" aria-label="Last world">
      <p>
        Last time you left <b>{world.title}</b>
        {world.season > 1 && `, season ${world.season},`} at tick {grouped(world.tick)}, with{" "}
        {grouped(world.population)} alive.
      </p>
      <button type="button" class="primary" onClick={() => act({ do: "open_world", id: world.id })}>
        Continue it
      </button>
      <IconButton icon={X} label="Not now" onClick={() => act({ do: "dismiss", notice: "resume" })} />
    </section>
  );
}

function PreviousSeason() {
  const previous = about.value?.previous_season;
  const hasEnded = useComputed(() => status.value?.season_end != null);
  if (!previous || hasEnded.value) return null;
  return (
    <section class="card" aria-label="Previous season">
      <p>
        <b>Season {previous.season}</b> {previous.ending}.
      </p>
      <button type="button" onClick={() => act({ do: "open_world", id: previous.world_id })}>
        Open it
      </button>
      <IconButton icon={X} label="Hide" onClick={() => act({ do: "dismiss", notice: "previous_season" })} />
    </section>
  );
}

function SeasonEnd() {
  const notice = status.value?.season_end;
  if (!notice) return null;
  const { suggested_preset: preset, seconds_left: secondsLeft, hold_reason: holdReason } = notice;
  const destination = notice.take_along_preset;
  return (
    <section class="card season-end stack" aria-label="What happened">
      <h2 aria-live="assertive">{notice.title}</h2>
      <p>{capitalised(notice.explanation)}</p>
      {destination && (
        <p>
          Its species can evolve on in <b>{destination}</b>, where animals must walk to food, and computing
          earns them more. Those that only stand still will starve.
        </p>
      )}
      <div class="row">
        {destination && (
          <button type="button" class="primary" onClick={() => act({ do: "take_along" })}>
            Take them along to {destination}
          </button>
        )}
        <button
          type="button"
          class={destination ? undefined : "primary"}
          onClick={() => act({ do: "next_season" })}
        >
          Next season
        </button>
        {noun.value === "animal" && (
          <button type="button" onClick={() => act({ do: "fresh_founders" })}>
            Fresh founders
          </button>
        )}
        <button type="button" onClick={() => act({ do: "start", preset, values: {} })}>
          Try {preset}
        </button>
        <button type="button" onClick={() => act({ do: "dismiss", notice: "season_end" })}>
          Stay here
        </button>
      </div>
      {secondsLeft != null && (
        <small>The next season begins in {secondsLeft} s. This one stays under Save and open.</small>
      )}
      {holdReason && <small>The next season does not begin by itself, because {holdReason}.</small>}
    </section>
  );
}

function Progress() {
  const isLoading = useComputed(() => status.value?.is_loading).value;
  const fraction = useComputed(() => status.value?.backfill_fraction).value;
  if (isLoading) return <p class="card headline">Opening…</p>;
  if (fraction == null) return null;
  return (
    <section class="card" aria-label="Timeline replay">
      <p>Replaying from tick 0 to complete the timeline: {percent(fraction)}</p>
      <IconButton
        icon={X}
        label="Stop replaying"
        onClick={() => act({ do: "dismiss", notice: "backfill" })}
      />
    </section>
  );
}

/** One line at a time: the session picks the most important marker of each few seconds. */
function Notification() {
  const notification = overview.value?.notification;
  const episode = notification?.marker.episode;
  return (
    <div role="status">
      {notification && (
        <button type="button" class="card headline" onClick={() => episode != null && selectSpecies(episode)}>
          <span class={notification.marker.kind}>{MARKER_SIGNS[notification.marker.kind]}</span>
          {notification.marker.text}
          {notification.other_count > 0 && <small>and {grouped(notification.other_count)} more</small>}
        </button>
      )}
    </div>
  );
}

function Hint() {
  if (!about.value?.is_first_visit) return null;
  return (
    <section class="card hint" aria-label="Hint">
      <p>
        <b>
          {noun.value === "cell"
            ? "Cells walk towards food, breed when they touch, and starve."
            : "Each animal is a program that copies itself, now and then wrongly."}
        </b>
        Click one to look inside, scroll to zoom, drag the timeline to rewind,{" "}
        <button type="button" class="link" onClick={() => setSpeed(speedIndex.value + 3)}>
          speed up
        </button>{" "}
        or{" "}
        <button type="button" class="link" onClick={() => open("gallery")}>
          try another world
        </button>
        .
      </p>
      <button type="button" onClick={() => act({ do: "dismiss", notice: "hint" })}>
        Got it
      </button>
    </section>
  );
}
