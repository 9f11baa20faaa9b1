import { useSignal } from "@preact/signals";
import { Axis, type Span, toCssOffset } from "../../charts/Axis";
import { buildMullerRows, Hover, MullerPlot, type Pointed, pointedAt } from "../../charts/MullerPlot";
import { SaveChart } from "../../charts/SaveChart";
import { grouped } from "../../format";
import type { Season } from "../../wire";

/** A reign shorter than this part of the plot has no room for a name. */
const NAMED = 0.09;
const ACTIONS_SPELT_OUT = 8;

/** The Muller plot, under its timed events and a strip of who led when. */
export function Succession({ season, onChoose }: { season: Season; onChoose?: (episode: number) => void }) {
  const { ticks, bands, reigns, pins } = season.plot;
  const span: Span = [ticks[0] ?? 0, ticks.at(-1) ?? 0];
  const hover = useSignal<Pointed | null>(null);
  const rank = (episode: number) => season.leaders.findIndex((leader) => leader.episode === episode);
  return (
    <figure class="succession">
      {season.actions.length > 0 && (
        <div class="actions">
          {season.actions.map(({ tick, text }) => (
            <span
              key={`${tick}${text}`}
              style={{ left: toCssOffset(tick, span) }}
              title={`Tick ${grouped(tick)}: ${text}`}
            >
              ◆
            </span>
          ))}
        </div>
      )}
      {reigns.length > 0 && (
        <div class="reigns">
          {reigns.map(({ name, colour, from, to }) => (
            <span
              key={from}
              style={{
                left: toCssOffset(from, span),
                right: `calc(100% - ${toCssOffset(to, span)})`,
                borderColor: colour,
              }}
              title={`${name}, from tick ${grouped(from)} to ${grouped(to)}`}
            >
              {to - from > NAMED * (span[1] - span[0]) && name}
            </span>
          ))}
        </div>
      )}
      <div
        class="bands"
        onPointerMove={(event) => {
          hover.value = pointedAt(event, bands, span);
        }}
        onPointerLeave={() => {
          hover.value = null;
        }}
      >
        <MullerPlot ticks={ticks} bands={bands} span={span} />
        {pins.map(({ episode, tick, height }) => (
          <button
            key={episode}
            type="button"
            class="pin"
            style={{
              left: toCssOffset(tick, span),
              top: `clamp(0.8rem, ${100 - height / 10}%, 100% - 0.8rem)`,
            }}
            title={season.leaders[rank(episode)]?.name}
            onClick={() => onChoose?.(episode)}
          >
            {rank(episode) + 1}
          </button>
        ))}
        <Hover hover={hover} span={span} />
      </div>
      <Axis span={span} />
      {season.actions.length <= ACTIONS_SPELT_OUT && (
        <ul class="key">
          {season.actions.map(({ tick, text }) => (
            <li key={`${tick}${text}`}>
              ◆ <b>{grouped(tick)}</b> {text}
            </li>
          ))}
        </ul>
      )}
      <p class="export-only dim">
        {pins
          .map(({ episode }) => `${rank(episode) + 1}\u00a0${season.leaders[rank(episode)]?.name}`)
          .join(", ")}
      </p>
      <SaveChart name="Muller plot" getRows={() => buildMullerRows(ticks, bands)} />
    </figure>
  );
}
