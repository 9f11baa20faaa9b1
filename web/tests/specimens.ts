import { readFileSync } from "node:fs";
import type { TempHome } from "./harness.ts";

export const RAM = readFileSync("../benchmarks/workloads/ram.gene", "utf8");

interface Resident {
  code: string;
  x: number;
  y: number;
  facing?: string;
  cputime?: number;
  name?: string;
}

/** Writes the scenario of a small world with animals on chosen squares, and returns its path. */
export function pen(
  home: TempHome,
  world: string,
  residents: Resident[],
  settings = "",
  [width, height] = [12, 8],
): string {
  const section = (resident: Resident) =>
    Object.entries({ facing: "east", ...resident }).map(
      ([key, value]) => `${key} = ${JSON.stringify(value)}`,
    );
  const animals = residents.flatMap((resident) => ["[[animals]]", ...section(resident)]);
  return home.write(
    "pen.toml",
    [`world = "${world}"`, `width = ${width}`, `height = ${height}`, settings, ...animals].join("\n"),
  );
}

export const SLEEPER = "nop 1\nsleep 100000\njmpB 1";

/** One cell with more food to its right than anywhere else. */
export const LONE_CELL = `world = "cells"
width = 5
height = 3
[start]
food = [[0, 0, 1, 9, 0], [0, 0, 2, 9, 0], [0, 0, 1, 9, 0]]
[[cells]]
x = 2
y = 1
`;
