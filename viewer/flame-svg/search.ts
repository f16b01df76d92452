// Searches the whole tree, drawn or not.
import type { Range } from "./layout";
import type { Tree } from "./tree";

export interface Matches {
  literal: boolean;
  // For each of the tree's frames, whether it matches.
  frames: boolean[];
  // The matching nodes with no matching ancestor, in preorder. Their weights do not overlap.
  outermost: number[];
}

// As in many editors, case matters only once the query has a capital.
function compile(query: string): { pattern: RegExp; literal: boolean } {
  const flags = /[A-Z]/.test(query) ? "" : "i";
  try {
    return { pattern: new RegExp(query, flags), literal: false };
  } catch {
    return { pattern: new RegExp(query.replace(/\W/g, "\\$&"), flags), literal: true };
  }
}

export function search(tree: Tree, query: string): Matches {
  const { pattern, literal } = compile(query);
  // A pasted name such as "f(int*)" is a valid expression that does not match itself.
  const frames = tree.frames.map(({ name }) => name === query || pattern.test(name));
  // The root is no function, and would make any query that matches its name match everything.
  frames[tree.frame[0]] = false;
  const outermost: number[] = [];
  for (let node = 1; node < tree.size;) {
    const matches = frames[tree.frame[node]];
    if (matches) outermost.push(node);
    node = matches ? tree.end[node] : node + 1;
  }
  return { literal, frames, outermost };
}

export function containsMatch(tree: Tree, matches: Matches, range: Range): boolean {
  return tree.frame.subarray(range.first, range.end).some((frame) => matches.frames[frame]);
}
