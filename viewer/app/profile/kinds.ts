// The kinds in plain words.
import type { Kind, Recording } from "../answers";
import type { State } from "../state";

// A name, and a shorter one for the head of a narrow column.
const NAMES = new Map([
  ["cpu", ["CPU time", "CPU"]],
  ["samples", ["Samples", "Samples"]],
  ["off-cpu", ["Off-CPU time", "Off CPU"]],
  ["wall", ["Wall time in scopes", "Wall"]],
  ["alloc", ["Memory allocated", "Allocated"]],
  ["peak", ["Memory at peak", "At peak"]],
  ["live", ["Memory live at the end", "Live"]],
  ["survived", ["Objects that survived", "Survived"]],
  ["regions", ["Regions created", "Regions"]],
  ["disk", ["Disk I/O", "Disk"]],
  ["net", ["Network I/O", "Network"]],
  ["other-io", ["Pipe and device I/O", "Pipes"]],
  ["faults", ["Page faults", "Faults"]],
  ["cross-calls", ["Cross calls", "Cross calls"]],
  ["compile", ["Compilation time", "Compile"]],
  ["gc", ["GC pauses", "GC"]],
  ["safepoint", ["Time to safepoint", "Safepoint"]],
  ["dispatch", ["Dynamic dispatch", "Dispatch"]],
  ["dynamic-sites", ["Dynamic call sites", "Sites"]],
  ["convert", ["Conversions", "Convert"]],
  ["calls", ["Calls", "Calls"]],
  ["instructions", ["Instructions run", "Instr."]],
  ["jumps", ["Jumps taken", "Jumps"]],
]);

export function kindTitle(name: string, isSampled = false): string {
  const title =
    NAMES.get(name)?.[0] ?? name.replace(/^event:/, "Event: ").replace(/^probe:/, "Probe: ");
  return isSampled ? `${title} (sampled)` : title;
}

export function kindHeading(name: string): string {
  return NAMES.get(name)?.[1] ?? name.replace(/^(event|probe):/, "");
}

// A kind that the recording lacks is still asked for, since the server can say why it is missing.
export function kindOf({ kinds, default_kind }: Recording, state: State): Kind {
  const name = state.of ?? default_kind ?? kinds.at(0)?.name ?? "cpu";
  const plain = { is_memory: false, weights: [], sampled: false, has_histogram: true };
  const unknown: Kind = { name, unit: "count", ...plain };
  return kinds.find((kind) => kind.name === name) ?? unknown;
}

export function ownWeight({ unit }: Kind): string {
  return unit === "nanoseconds" ? "time" : unit;
}
