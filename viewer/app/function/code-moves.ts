// Where the keys lead from an instruction. Each returns undefined if there is nowhere to go.
import { isInner, type Code } from "./code";
import type { FlowScene } from "./flow-scene";

function firstOf(code: Code, block: number | undefined): number | undefined {
  return block === undefined ? undefined : code.answer.blocks[block].first;
}

export function stepRow(code: Code, at: number, step: 1 | -1): number | undefined {
  for (let index = at + step; index >= 0 && index < code.blockOf.length; index += step)
    if (code.isShown(code.blockOf[index])) return index;
  return undefined;
}

// To the commonest target of the jump that ends the block.
export function followJump(code: Code, at: number): number | undefined {
  const edges = code.leaving[code.blockOf[at]].filter(isInner);
  return firstOf(code, edges.find(({ type, to }) => type !== "fall" && code.isShown(to))?.to);
}

export function nextHottest(code: Code, at: number | undefined): number | undefined {
  const place = at === undefined ? -1 : code.hottest.indexOf(code.blockOf[at]);
  return firstOf(code, code.hottest.at((place + 1) % code.hottest.length));
}

// Along the heaviest edge that leads down or up in the picture, so that no loop traps the keys.
export function stepEdge({ code, nodes }: FlowScene, at: number, step: 1 | -1): number | undefined {
  const block = code.blockOf[at];
  const top = (index: number) => nodes.get(index)?.box.top ?? NaN;
  const ends =
    step > 0
      ? code.leaving[block].filter(isInner).map(({ to }) => to)
      : code.arriving[block].map(({ from }) => from);
  return firstOf(code, ends.find((end) => step * (top(end) - top(block)) > 0));
}

// To the nearest block on one side, and by choice in the same row.
export function stepAside(scene: FlowScene, at: number, step: 1 | -1): number | undefined {
  const { code, nodes } = scene;
  const from = nodes.get(code.blockOf[at])?.box;
  if (!from) return undefined;
  const others = [...nodes.values()].filter(({ box }) => step * (box.left - from.left) > 0);
  others.sort(
    ({ box: a }, { box: b }) =>
      Math.abs(a.top - from.top) - Math.abs(b.top - from.top) || step * (a.left - b.left),
  );
  return firstOf(code, others.at(0)?.block);
}
