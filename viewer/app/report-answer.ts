// What the overview uses of `wick report --json`.
import type { Site, Unit, UnitRow } from "./answers";

export interface Ranking {
  value: number;
  count: number;
  sites: Site[];
  time_ns?: number;
}

export interface KindRanking extends Ranking {
  kind: string;
  unit: Unit; // I/O is ranked by its time
  sampled: boolean;
}

export interface ThreadTime {
  tid: number;
  name: string;
  wall_ns: number;
  cpu_ns: number | null;
  off_cpu_ns: number;
  idle_ns: number; // a part of the last
}

export interface Finding extends Site {
  kind: string;
  of: string;
  cost_ns: number;
  estimated: boolean;
  sentence: string;
}

export interface Phase {
  name: string;
  depth: number;
  count: number;
  time_ns: number;
  share: number | null;
}

export interface CountedFunction {
  function: string;
  calls: number;
  finding: string;
  advice: string | null;
}

export interface Report {
  account: "regions" | "process";
  cpu: Ranking | null;
  off_cpu: (KindRanking & { idle_ns: number; idle_threads: number }) | null;
  threads: ThreadTime[];
  thread_count: number;
  other_kinds: KindRanking[];
  peak: Ranking | null;
  live: Ranking | null;
  series: { values: number[]; peak: number } | null;
  units: UnitRow[];
  slowest_units: UnitRow[];
  phases: Phase[];
  too_many_regions: { unit: number; regions: number; median: number; scope: string } | null;
  runtime: {
    name: string | null;
    dispatch: { value: number; count: number };
    collections: { value: number; count: number };
    compilations: { value: number; count: number };
    findings: Finding[];
  } | null;
  counted_functions: CountedFunction[];
  unnamed: { module: string; debug_package: string; kind: string; share: number }[];
  unsampled_cpu_ns: number;
  notes: string[];
}
