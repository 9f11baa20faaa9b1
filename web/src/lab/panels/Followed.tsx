import { LocateFixed, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { grouped } from "../../format";
import { IconButton } from "../../ui/IconButton";
import type { EntityDetail } from "../../wire";
import { camera } from "../stage/camera";
import { act, keepCentred } from "../state";

interface Props {
  title: string;
  subject: EntityDetail;
  /** More buttons for the heading. */
  children?: ComponentChildren;
}

/** The heading of an animal's or a cell's panel, and what became of it. */
export function Followed({ title, subject: { x, y, absence }, children }: Props) {
  const lastTick = absence?.last_alive_tick;
  const killer = absence?.killer;
  return (
    <>
      <div class="spread">
        <h2>{title}</h2>
        <div class="row">
          {children}
          <IconButton
            icon={LocateFixed}
            label="Keep in view"
            pressed={keepCentred.value}
            onClick={() => {
              keepCentred.value = !keepCentred.value;
              if (keepCentred.value) camera.centre(x, y, 44);
            }}
          />
          <IconButton
            icon={X}
            label="Stop following"
            shortcut="Esc"
            onClick={() => act({ do: "unfollow" })}
          />
        </div>
      </div>
      {absence && (
        <div class="fate">
          <p role="status">{absence.text}</p>
          <div class="row">
            {lastTick != null && (
              <button
                type="button"
                class="link"
                onClick={() => act({ do: "seek", tick: lastTick, pause: true })}
              >
                Go to tick {grouped(lastTick)}
              </button>
            )}
            {killer != null && (
              <button type="button" class="link" onClick={() => act({ do: "follow_animal", id: killer })}>
                Follow its killer
              </button>
            )}
          </div>
        </div>
      )}
    </>
  );
}
