import { useComputed } from "@preact/signals";
import { Pause, Play, SkipForward, StepBack, StepForward, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { compact, grouped } from "../format";
import { Dialog } from "../ui/Dialog";
import { IconButton } from "../ui/IconButton";
import { overview, playing, status } from "./connection";
import { act, SPEEDS, setSpeed, speedIndex, togglePlay } from "./state";

export function Transport() {
  const inPast = useComputed(() => status.value !== null && status.value.tick < status.value.head);
  const speed = SPEEDS[speedIndex.value];
  const speedName = speed == null ? "flat out" : `${grouped(speed)} tick${speed === 1 ? "" : "s"}/s`;
  return (
    <div class="transport">
      <div class="spread">
        <IconButton
          icon={playing.value ? Pause : Play}
          label={playing.value ? "Pause" : "Play"}
          shortcut="Space"
          class="primary play"
          onClick={togglePlay}
        />
        <IconButton
          icon={StepBack}
          label="Step back"
          shortcut=","
          onClick={() => act({ do: "step", ticks: -1 })}
        />
        <IconButton
          icon={StepForward}
          label="Step"
          shortcut="."
          onClick={() => act({ do: "step", ticks: 1 })}
        />
        <IconButton
          icon={SkipForward}
          label="Go to the latest tick"
          shortcut="End"
          disabled={!inPast.value}
          onClick={() => act({ do: "seek", tick: status.peek()?.head ?? 0 })}
        />
      </div>
      <input
        type="range"
        aria-label="Speed"
        title="Speed ([ and ])"
        aria-valuetext={speedName}
        max={SPEEDS.length - 1}
        value={speedIndex.value}
        onInput={({ currentTarget }) => setSpeed(currentTarget.valueAsNumber)}
      />
      <p class="spread speed">
        <b>{speedName}</b>
        <Rate />
      </p>
      <Branches />
    </div>
  );
}

/** The speed achieved, where it is not the one asked for. */
function Rate() {
  const now = status.value;
  if (now?.seeking != null) return <span>replaying</span>;
  if (!now?.playing || !now.rate || (now.speed != null && now.rate > now.speed * 0.7)) return null;
  return <span title="The speed achieved">{compact(now.rate)}/s</span>;
}

function Branches() {
  const [isConfirming, setConfirming] = useState(false);
  const { branches = [], branch_id: branchId } = overview.value ?? {};
  if (branches.length < 2 || branchId === undefined) return null;
  return (
    <div class="branches">
      <select
        aria-label="Branch"
        value={branchId}
        onChange={({ currentTarget }) => act({ do: "switch_branch", id: Number(currentTarget.value) })}
      >
        {branches.map(({ id, fork_tick: forkTick }) => (
          <option key={id} value={id}>
            Branch {id}
            {forkTick != null && `, from ${compact(forkTick)}`}
          </option>
        ))}
      </select>
      <IconButton icon={Trash2} label="Delete this branch" onClick={() => setConfirming(true)} />
      {isConfirming && (
        <Dialog title={`Delete branch ${branchId}?`} onClose={() => setConfirming(false)}>
          <div class="stack">
            <p>The other branches stay as they are. This cannot be undone.</p>
            <div class="row">
              <button
                type="button"
                onClick={() => {
                  setConfirming(false);
                  act({ do: "delete_branch", id: branchId });
                }}
              >
                Delete
              </button>
              <button type="button" onClick={() => setConfirming(false)}>
                Cancel
              </button>
            </div>
          </div>
        </Dialog>
      )}
    </div>
  );
}
