import { useEffect, useState } from "preact/hooks";
import { problemOf } from "../api";
import type { Problem } from "../wire";

interface Loaded<T> {
  value?: T;
  problem?: Problem;
}

/** Loads whenever an input changes. The old value stays until then, and a late answer is ignored. */
export function useLoad<T>(load: () => Promise<T>, inputs: unknown[]): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  useEffect(() => {
    let wanted = true;
    load().then(
      (value) => wanted && setLoaded({ value }),
      (error) => wanted && setLoaded({ problem: problemOf(error) }),
    );
    return () => {
      wanted = false;
    };
  }, inputs);
  return loaded;
}
