import { useComputed, useSignal } from "@preact/signals";
import { Axis, type Span, toCssOffset } from "../charts/Axis";
import { buildMullerRows, Hover, MullerPlot, type Pointed, pointedAt } from "../charts/MullerPlot";
import { SaveChart } from "../charts/SaveChart";
import { grouped } from "../format";
import type { Marker } from "../wire";
import { overview, status } from "./connection";
import { act, hasLogic, selectedEpisode } from "./state";
import { TaskMarkers } from "./TaskMarkers";

export const MARKER_SIGNS: Record<Marker["kind"], string> = {
  saved: "○",
  succeeded: "▲",
  extinct: "×",
  action: "◆",
  task: "★",
};

export function Timeline() {
  const hover = useSignal<Pointed | null>(null);
  const timeline = overview.value?.timeline;
  if (!timeline) return <div class="timeline" />;

  const { ticks, bands, markers } = timeline;
  const span: Span = [ticks[0] ?? 0, ticks.at(-1) ?? 0];
  const point = (event: PointerEvent & { currentTarget: HTMLElement }) => {
    hover.value = pointedAt(event, bands, span);
    if (event.currentTarget.hasPointerCapture(event.pointerId)) act({ do: "seek", tick: hover.value.tick });
  };
  return (
    <div class="timeline" data-chart>
      <div class="marks">
        {markers.map(({ tick, kind, text }) => (
          <button
            key={`${tick}${text}`}
            type="button"
            tabIndex={-1}
            class={kind}
            style={{ left: toCssOffset(tick, span) }}
            title={`Tick ${grouped(tick)}: ${text}`}
            onClick={() => act({ do: "seek", tick })}
          >
            {MARKER_SIGNS[kind]}
          </button>
        ))}
      </div>
      {hasLogic.value && <TaskMarkers tasks={timeline.tasks} span={span} />}
      <div
        class="track"
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          point(event);
        }}
        onPointerMove={point}
        onPointerLeave={() => {
          hover.value = null;
        }}
      >
        <MullerPlot ticks={ticks} bands={bands} span={span} highlighted={selectedEpisode.value} />
        <Playhead span={span} />
        <Hover hover={hover} span={span} />
      </div>
      <Axis span={span} />
      <SaveChart name="Muller plot" getRows={() => buildMullerRows(ticks, bands)} />
    </div>
  );
}

function Playhead({ span }: { span: Span }) {
  // At the head it rests on the right edge, and need not be drawn again for every frame.
  const past = useComputed(() => {
    const now = status.value;
    return now && (now.seeking ?? (now.tick < now.head ? now.tick : null));
  });
  const tick = past.value ?? span[1];
  const nudge = (event: KeyboardEvent) => {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const wanted = tick + (direction ?? 0) * Math.ceil((span[1] - span[0]) / 100);
    if (direction) act({ do: "seek", tick: Math.max(wanted, 0) });
  };
  return (
    <div class="future" style={{ left: toCssOffset(tick, span) }}>
      <div
        class="playhead"
        role="slider"
        tabIndex={0}
        aria-label="Timeline"
        aria-valuemin={span[0]}
        aria-valuemax={span[1]}
        aria-valuenow={tick}
        onKeyDown={nudge}
      />
    </div>
  );
}
