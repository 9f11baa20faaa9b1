import { area, line } from "d3-shape";

/** In the coordinates of the enclosing `svg`. */
export interface RibbonPoint {
  x: number;
  y: number;
  lower: number;
  upper: number;
}

const isDefined = (point: RibbonPoint | null) => point !== null;
const toOutline = area<RibbonPoint | null>(
  (point) => point?.x ?? 0,
  (point) => point?.lower ?? 0,
  (point) => point?.upper ?? 0,
).defined(isDefined);
const toLine = line<RibbonPoint | null>(
  (point) => point?.x ?? 0,
  (point) => point?.y ?? 0,
).defined(isDefined);

interface Props {
  /** A null makes a gap. */
  points: (RibbonPoint | null)[];
  color: string;
  fillOpacity: number;
  hasLine?: boolean;
}

/** A filled range, with a line through it. */
export function Ribbon({ points, color, fillOpacity, hasLine = true }: Props) {
  return (
    <g>
      <path d={toOutline(points) ?? ""} fill={color} opacity={fillOpacity} />
      {hasLine && <path class="curve" d={toLine(points) ?? ""} stroke={color} />}
    </g>
  );
}
