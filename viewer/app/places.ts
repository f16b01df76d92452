// How places in code and units are named, and the states that show them.
import type { Measure, Site, UnitRow } from "./answers";
import type { State } from "./state";

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function placeText({ file, line }: { file: string; line: number }): string {
  return line ? `${baseName(file)}:${line}` : baseName(file);
}

export function wakerText({ waker }: Site): string {
  if (!waker) return "";
  const place = placeText(waker) || waker.function;
  return `woken by ${[place, waker.thread].filter(Boolean).join(" in ")}`;
}

// The measure by which `wick units` ranks a unit.
export function rankedMeasure(unit: UnitRow): Measure {
  return unit.kind === "compilation" && unit.peak_backing ? "backing" : "allocated";
}

export function unitState(unit: UnitRow, of: string | undefined): Partial<State> {
  const margin = Math.ceil(unit.time_ns / 50) + 1;
  return {
    page: "timeline",
    unit: unit.id,
    of,
    measure: of === "peak" ? rankedMeasure(unit) : "requested",
    start: Math.max(0, unit.start_ns - margin),
    end: unit.start_ns + unit.time_ns + margin,
  };
}
