// What the server answers about machine code. The figures are those of `wick annotate`.
import type { Unit } from "./answers";

export interface StoredFunction {
  id: number;
  name: string;
  module: string;
  is_counted: boolean;
  executed: number; // instructions, if it is counted
  cpu: number; // the sampled nanoseconds in its own instructions
}

// A filter.
export interface Functions {
  cpu: number; // of the whole selection
  rows: StoredFunction[]; // those that are counted first, then by `cpu`
  row_count: number; // an exported page has only the first
}

// A weight is a count if the function is counted, else a part of the profile.
export interface Instruction {
  address: string; // in hexadecimal, since a number could lose its low bits
  offset: string; // from the entry, as a jump's text has it: "+1c"
  text: string;
  flow: "next" | "call" | "branch" | "jump" | "indirect" | "return" | "stop";
  weight: number;
  callee_weight?: number;
  is_padding?: boolean;
}

// The place of the instructions from `first` up to the next place's.
export interface CodePlace {
  first: number;
  file: string;
  line: number;
  text: string | null; // of that line; never in an exported page
  inlined: string | null; // the function that the line belongs to, and where the call was:
  own_file: string;
  own_line: number;
}

export interface Block {
  first: number; // in `instructions`
  length: number;
  weight: number;
  callee_weight: number;
}

export interface Edge {
  from: number; // in `blocks`
  to: number | null; // null if it leaves the function
  type: "fall" | "taken" | "indirect" | "return";
  count: number;
}

// A filter, id, the switch intel, and of=cpu for the samples of a function that is counted.
export interface Annotation {
  id: number;
  function: string;
  module: string;
  is_counted: boolean;
  calls: number;
  unit: Unit;
  total: number; // of the instructions' weights
  callee_total: number;
  samples: number;
  profile_total: number;
  instructions: Instruction[];
  places: CodePlace[];
  blocks: Block[];
  edges: Edge[];
  findings: string[]; // the dominant path, in sentences
  caveats: string[];
}
