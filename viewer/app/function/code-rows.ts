// The rows of a function's listing, and the lanes of the arrows between them.
import { isInner, type Code, type InnerEdge } from "./code";

export const LANE_COUNT = 7;
const LONGEST_ARROW = 200; // rows; no eye follows more

// `index` is an instruction: the row's own, or the first that it stands for.
export type Row =
  | { type: "source" | "instruction"; index: number }
  | { type: "hidden"; index: number; count: number };

export interface Arrow {
  edge: InnerEdge;
  from: number; // rows
  to: number;
  lane: number; // LANE_COUNT if it has none: it is then drawn whole only for the chosen block
}

export interface CodeRows {
  rows: Row[];
  rowOf: number[]; // by instruction
  arrows: Arrow[];
}

interface Bundle {
  top: number; // rows
  bottom: number;
  arrows: Arrow[];
}

function makeRows(code: Code): Omit<CodeRows, "arrows"> {
  const rows: Row[] = [];
  const rowOf = code.blockOf.map((block, index) => {
    const last = rows.at(-1);
    const place = code.placeOf[index];
    if (code.isShown(block)) {
      const isNewPlace = place.first === index || last?.type === "hidden";
      if (isNewPlace && place.line) rows.push({ type: "source", index });
      rows.push({ type: "instruction", index });
    } else if (last?.type === "hidden") {
      last.count++;
    } else {
      rows.push({ type: "hidden", index, count: 1 });
    }
    return rows.length - 1;
  });
  return { rows, rowOf };
}

// Arrows to one row share a lane. Those that were taken come first, and short ones before the long
// ones that they are to lie inside.
function assignLanes(arrows: Arrow[], rowCount: number): void {
  const bundles = new Map<number, Bundle>();
  for (const arrow of arrows) {
    if (Math.abs(arrow.to - arrow.from) > LONGEST_ARROW) continue;
    const bundle = bundles.get(arrow.to) ?? { top: arrow.to, bottom: arrow.to, arrows: [] };
    bundle.top = Math.min(bundle.top, arrow.from);
    bundle.bottom = Math.max(bundle.bottom, arrow.from);
    bundle.arrows.push(arrow);
    bundles.set(arrow.to, bundle);
  }
  const lanes = Array.from({ length: LANE_COUNT }, () => new Uint8Array(rowCount));
  const distance = ({ top, bottom, arrows: members }: Bundle) =>
    bottom - top + (members.some(({ edge }) => edge.count) ? 0 : rowCount);
  const nearestFirst = [...bundles.values()].sort((a, b) => distance(a) - distance(b));
  for (const { top, bottom, arrows: members } of nearestFirst) {
    const lane = lanes.findIndex((taken) => !taken.subarray(top, bottom + 1).includes(1));
    if (lane < 0) continue;
    lanes[lane].fill(1, top, bottom + 1);
    for (const arrow of members) arrow.lane = lane;
  }
}

export function codeRows(code: Code): CodeRows {
  const { rows, rowOf } = makeRows(code);
  const arrows = code.answer.edges
    .filter(isInner)
    .filter(({ type, from, to }) => type !== "fall" && code.isShown(from) && code.isShown(to))
    .map((edge) => ({
      edge,
      from: rowOf[code.lastOf(edge.from)],
      to: rowOf[code.answer.blocks[edge.to].first],
      lane: LANE_COUNT,
    }));
  assignLanes(arrows, rows.length);
  return { rows, rowOf, arrows };
}
