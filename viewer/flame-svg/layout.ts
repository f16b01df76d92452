// Which boxes a view of the tree shows, and where. Unzoomed, it gives the boxes of
// src/render/svg/svg_boxes.c.
import type { Settings } from "./settings";
import type { Tree } from "./tree";

// Adjacent siblings with their descendants: the nodes from `first` up to `end`.
export interface Range {
  first: number;
  end: number;
  total: number;
}

// A run stands for siblings that are each too narrow to draw, and a fold for callers that were
// left out to make room for callees.
export interface Box extends Range {
  kind: "frame" | "ancestor" | "run" | "fold";
  row: number;
  x: number;
  width: number;
  members: number;
}

export interface Layout {
  boxes: Box[];
  // Frames in the last row whose callees found no room.
  cut: Box[];
  rows: number;
  rowsNeeded: number;
}

const OUTER_CALLERS_KEPT = 3;
const INNER_CALLERS_KEPT = 5;

export function rangeOf(tree: Tree, node: number): Range {
  return { first: node, end: tree.end[node], total: tree.total[node] };
}

function placeRange(tree: Tree, view: Range, settings: Settings): Box[] {
  const boxes: Box[] = [];
  const scale = settings.width / view.total;
  // For each depth, the weight to the left of the next node there.
  const offsets = [-tree.lead[view.first]];
  for (let node = view.first; node < view.end;) {
    const range = rangeOf(tree, node);
    const level = tree.depth[node] - tree.depth[view.first];
    const offset = offsets[level] + tree.lead[node];
    offsets[level] = offset + range.total;
    offsets[level + 1] = offset;
    const place = { row: tree.depth[node], x: offset * scale, width: range.total * scale };
    if (place.width >= settings.narrowest) {
      boxes.push({ kind: "frame", members: 1, ...range, ...place });
      node++;
    } else {
      addToRun(boxes, { kind: "run", members: 1, ...range, ...place }, tree.lead[node], settings);
      node = range.end;
    }
  }
  return boxes;
}

// Runs are kept short so that zooming into one always magnifies it.
function addToRun(boxes: Box[], box: Box, lead: number, settings: Settings): void {
  const last = boxes.length ? boxes[boxes.length - 1] : undefined;
  if (last?.kind !== "run" || last.row !== box.row || box.x - last.x >= settings.widestRun) {
    boxes.push(box);
    return;
  }
  last.end = box.end;
  last.total += lead + box.total;
  last.width = box.x + box.width - last.x;
  last.members++;
}

function placeAncestors(tree: Tree, view: Range, width: number): Box[] {
  const boxes: Box[] = [];
  for (let node = view.first; node !== 0;) {
    node = tree.parent[node];
    const row = tree.depth[node];
    boxes.push({ kind: "ancestor", members: 1, ...rangeOf(tree, node), row, x: 0, width });
  }
  return boxes.reverse();
}

function foldAncestors(boxes: Box[], ancestors: number, excessRows: number): void {
  const members = Math.min(excessRows + 1, ancestors - OUTER_CALLERS_KEPT - INNER_CALLERS_KEPT);
  if (members < 2) return;
  boxes.splice(OUTER_CALLERS_KEPT, members, {
    ...boxes[OUTER_CALLERS_KEPT],
    kind: "fold",
    members,
  });
  for (const box of boxes.slice(OUTER_CALLERS_KEPT + 1)) box.row -= members - 1;
}

const rowsOf = (boxes: Box[]) => boxes.reduce((rows, box) => Math.max(rows, box.row + 1), 0);

export function layOut(tree: Tree, view: Range, rowLimit: number, settings: Settings): Layout {
  const ancestors = placeAncestors(tree, view, settings.width);
  const all = ancestors.concat(placeRange(tree, view, settings));
  const rowsNeeded = rowsOf(all);
  foldAncestors(all, ancestors.length, rowsNeeded - rowLimit);
  const boxes = all.filter((box) => box.row < rowLimit);
  const cut = boxes.filter(
    (box) => box.row === rowLimit - 1 && box.kind === "frame" && box.end > box.first + 1,
  );
  // Never fewer rows than at first, so that the root stays in its place when zooming.
  return { boxes, cut, rows: Math.max(rowsOf(boxes), settings.rows), rowsNeeded };
}
