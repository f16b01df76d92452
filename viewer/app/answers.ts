// What the server answers, by endpoint. Times are nanoseconds since the recording began.
//
// Every endpoint is GET api/NAME. Those that take "a filter" take the command line's: from, to,
// pid, thread, unit, category, measure and the switch idle. "A query" adds of, weight and frames.
// Where the recording has a base, tree and sites also take the switches diff and normalize.
// A switch is 1 or absent. A failure has a status of 400 or more, and the body
// {"error": "a sentence"}.

import type { Verdict } from "../shared/change";
import type { Annotation, Functions } from "./code-answer";
import type { Report } from "./report-answer";

export type Unit = "nanoseconds" | "bytes" | "count";
export type Measure = "requested" | "allocated" | "backing";

export interface Kind {
  name: string;
  unit: Unit;
  is_memory: boolean;
  weights: string[]; // that it can have besides its own
  sampled: boolean; // though it is exact as a rule
  has_histogram: boolean;
}

export interface Recording {
  file: string;
  command: string;
  imported: string | null; // the format of another tool's file, in words
  base: { file: string; normalizes: boolean } | null; // what it is compared with
  end: number; // zero if it has no times
  complete: boolean;
  lost_events: number;
  caveats: string[];
  kinds: Kind[];
  default_kind: string | null; // of another tool's file
  categories: { name: string; is_regions: boolean }[];
  processes: number;
  compilations: number;
  has_scopes: boolean; // whether any were opened, so that frames=scopes means something
  has_lines: boolean; // whether any frame has one
  has_editor: boolean;
  functions: string[]; // the names of those whose machine code is stored
}

// As in `wick top --json`.
export interface Site {
  function: string;
  file: string; // empty, and the line zero, if unknown
  line: number;
  label: string;
  count: number | null; // if an imported file does not say
  value: number;
  target?: string | null;
  types?: number;
  implicit?: boolean;
  bytes?: number;
  call?: string;
  time_ns?: number;
  mean_ns?: number;
  longest_ns?: number;
  waker?: { thread: string; function: string; file: string; line: number; value: number } | null;
}

// What all answers to a query have.
export interface Weighed {
  unit: Unit;
  counted: string; // a plural, such as "samples"
  total: number;
  count: number;
  peak_time: number | null; // of the kind `peak`
  has_scope_frames: boolean;
  sampled: boolean;
  caveats: string[];
  base?: { total: number; verdict: Verdict; normalized: boolean }; // with diff
}

export interface SiteChange {
  base_value: number;
  verdict: Verdict;
}

// A query and limit.
export interface Sites extends Weighed {
  rows: Site[]; // largest first; with diff, by their change
  changes?: SiteChange[]; // with diff, by row
  row_count: number; // before the limit
}

export type FrameType =
  | "root"
  | "process"
  | "native"
  | "inlined"
  | "kernel"
  | "jit"
  | "scope"
  | "marker"
  | "unnamed"
  | "label";

// A query, the switches lines, reverse, collapse, internals and wakers, and:
//   columns  the width in pixels. Frames below a quarter of a pixel are left out.
//   zoom     the names from below the root to the frame that fills the width, one to a line. The
//            answer has the path to it and what is under it. A path that ends early is cut there.
//   search   text that names must contain, whatever its case.
export interface Tree extends Weighed {
  texts: string[];
  // Columns of the nodes in preorder, siblings by name. Node 0 is the root.
  depth: number[];
  name: number[]; // in `texts`, like the next two
  file: number[];
  module: number[];
  line: number[];
  type: FrameType[];
  start: number[]; // the weight to the left of it in the whole tree
  value: number[];
  self: number[];
  counts: number[];
  matched: number[]; // the part of its value whose stacks have a match at it or below
  zoom: number; // the node that fills the width
  matched_current?: number; // with diff, the current side's part of the next
  matched_total: number; // over the whole tree, frames that were left out included
  changes?: Changes; // with diff; the weights above are then those of both sides together
}

// More columns of a tree's nodes.
export interface Changes {
  value: number[];
  self: number[];
  base_value: number[];
  base_self: number[];
  verdict: Verdict[];
  self_verdict: Verdict[];
  level: number[]; // from zero for gone to twice the next for new
  same_level: number;
}

export interface Neighbour {
  name: string;
  file: string;
  line: number;
  value: number;
}

// A query, lines, internals, and function: a frame's name. Recursion counts once.
export interface Neighbours extends Weighed {
  value: number;
  self: number;
  callers: Neighbour[]; // largest first, at most 100
  callees: Neighbour[];
}

// A query.
export interface Histogram {
  unit: Unit;
  counted: string;
  buckets: { low: number; high: number; count: number; total: number }[];
  caveats: string[];
}

export interface LineCost {
  kind: string;
  unit: Unit;
  own: number; // where the line is the site
  total: number; // wherever the line is on the stack
  labels: { label: string; target: string | null; value: number; count: number }[]; // of `own`
}

// A filter and file, which is a path as the recording has it.
export interface Source {
  state: "same" | "embedded" | "changed" | "unchecked" | "unavailable";
  reason: string | null; // why it is unavailable, and what would help
  text: string | null;
  totals: Record<string, number>; // by kind, over the whole selection
  lines: { line: number; costs: LineCost[] }[];
  caveats: string[];
}

// As in `wick units --json`.
export interface UnitRow {
  id: number;
  kind: "process" | "compilation";
  name: string;
  tags: Record<string, string>;
  trigger: { function: string; file: string; line: number } | null;
  finished: boolean;
  start_ns: number;
  time_ns: number;
  cpu_ns: number;
  peak_requested: number;
  peak_allocated: number;
  peak_backing: number;
  regions: number;
}

// Always of the whole recording. sort is memory or time; offset and limit; id for one unit; match
// is text that the name or a tag's KEY=VALUE must contain, whatever its case.
export interface Units {
  row_count: number; // that match
  rows: UnitRow[];
}

export interface UnitPair {
  unit: UnitRow; // the base's if it is gone
  is_new: boolean;
  is_gone: boolean;
  peaks: [base: number, current: number];
  times: [base: number, current: number];
}

// The whole of both recordings. sort, limit and match are as above; measure, and the switch
// normalize.
export interface UnitChanges {
  row_count: number;
  rows: UnitPair[]; // the largest changes first
  caveats: string[];
}

// A filter whose from and to are the visible range, and columns. Column n starts at start + n * step.
export interface Columns {
  start: number;
  step: number;
}

export type SpanType = "scope" | "unit" | "gc";

// A thread's waits, I/O calls or probe hits, as columns of spans. Those that are narrower than a
// column and start in the same one are merged, under the label of the longest.
export interface Lane {
  kind: string;
  start: number[];
  end: number[];
  time: number[]; // less than the length, where several have gaps between them
  count: number[];
  bytes: number[];
  label: number[]; // in `texts`, like the next
  detail: number[]; // the call of I/O, or the thread that ended a wait
  idle: boolean[];
}

export interface ThreadTrack {
  tid: number;
  pid: number;
  name: string;
  process: string;
  cpu: number[]; // the sampled nanoseconds in each column, or empty if it has no samples at all
  depth_count: number; // over the whole recording, so that the track keeps its height
  // Columns of spans. Neighbours that are narrower than a column are merged into one, which has
  // the name of the longest and a count above 1.
  spans: {
    depth: number[];
    start: number[];
    end: number[];
    name: number[]; // in `texts`
    type: SpanType[];
    unit: number[]; // the id of a span of type "unit", else 0
    count: number[];
  };
  lanes: Lane[]; // one for each kind that it has at any time
}

// Also limit: so many threads, those with most to show over the whole recording, in a stable order.
export interface Tracks extends Columns {
  texts: string[];
  threads: ThreadTrack[];
  counts_samples: boolean; // they are not of CPU time, so `cpu` has their number
  thread_count: number; // before the limit
  counters: { name: string; low: (number | null)[]; high: (number | null)[] }[];
}

export interface Memory extends Columns {
  is_regions: boolean;
  // The highest total in each column, so that no spike is lost. A process's backing is its sampled
  // resident size; null where a measure was not recorded.
  totals: Record<Measure, number[] | null>;
  // What each held at that highest point, in the measure `stacked`: the one asked for, or
  // allocated in place of a process's backing. In the order of the recording's categories.
  stacked: Measure;
  categories: { name: string; values: number[] }[];
}

// A filter.
export interface Peak {
  bytes: number;
  time: number;
  measure: Measure; // as `stacked` above
}

// POST api/open, with file and line, starts the user's editor and answers {}.
export interface Answers {
  recording: Recording;
  report: Report; // a filter
  units: Units;
  unit_changes: UnitChanges;
  tree: Tree;
  sites: Sites;
  neighbours: Neighbours;
  histogram: Histogram;
  source: Source;
  tracks: Tracks;
  memory: Memory;
  peak: Peak;
  functions: Functions;
  annotation: Annotation;
}
