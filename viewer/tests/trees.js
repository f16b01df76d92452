// Trees that several tests use, as the rows that `draw` takes.
import { MILLISECOND } from "./graph.js";

// One second in all: emit 300 ms, parse 600 ms of which 400 are in parse_block, main 100 ms.
export const COMPILER = [
  [1, "compiler", 0, { type: "process" }],
  [2, "main", 100 * MILLISECOND],
  [3, "emit", 250 * MILLISECOND, { count: 1200, file: "src/emit.c", line: 42, module: "/bin/cc" }],
  [4, "write", 50 * MILLISECOND, { count: 34, type: "kernel" }],
  [3, "parse", 50 * MILLISECOND],
  [4, "parse_block", 100 * MILLISECOND, { type: "inlined" }],
  [5, "next(char*)", 300 * MILLISECOND],
  [4, "table[", 150 * MILLISECOND],
];

// A chain of frames level_1 to level_DEPTH, with three quarters of the time at its far end.
export function chain(depth) {
  const levels = Array.from({ length: depth }, (_, index) => [index + 1, `level_${index + 1}`]);
  return [...levels, [depth + 1, "leaf", 3 * MILLISECOND], [1, "other", MILLISECOND]];
}

// `size` frames of equal weight under "crowd", every fourth of them called rare_N.
export function crowd(size) {
  const name = (index) => `${index % 4 ? "common" : "rare"}_${index}`;
  return [[1, "crowd"], ...Array.from({ length: size }, (_, index) => [2, name(index), 1000])];
}
