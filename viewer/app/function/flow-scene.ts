// A function's control-flow graph as it is drawn: which blocks it has, their words and places.
import { counted, formatCount, formatQuantity } from "../../shared/quantity";
import type { CodePlace } from "../code-answer";
import { placeText } from "../places";
import { isInner, type Code, type InnerEdge } from "./code";
import { layOut, type Box, type Point } from "./flow-layout";

export const LINE_HEIGHT = 15;
export const PADDING = 5;

export interface FlowNode {
  block: number;
  box: Box;
  lines: string[]; // under its heading
}

export interface FlowScene {
  code: Code;
  nodes: Map<number, FlowNode>; // by block
  routes: { edge: InnerEdge; points: Point[]; isGuess: boolean }[]; // lightest first
  bounds: Box;
}

// How it leaves the function, if it does.
function exitText(code: Code, block: number): string {
  const exit = code.leaving[block].find(({ to }) => to === null);
  if (exit?.type === "return") return "↩ returns";
  if (!exit || code.neverRan(exit.count)) return "";
  return `↪ leaves ${code.shareText(exit)}`;
}

// That of its test, if it ends in a choice.
function placeOfBlock(code: Code, block: number): CodePlace {
  const isChoice = code.leaving[block].length > 1;
  return code.placeOf[isChoice ? code.lastOf(block) : code.answer.blocks[block].first];
}

function nodeLines(code: Code, block: number): string[] {
  const { first, length, weight, callee_weight } = code.answer.blocks[block];
  if (block && code.neverRan(weight)) return [];
  const place = placeOfBlock(code, block);
  const callees = callee_weight ? `${code.weightText(callee_weight)} in callees` : "";
  const size = [counted(length, "instr.", "instr."), exitText(code, block) || callees];
  const rows = code.answer.instructions.slice(first, first + length);
  const telling = rows.find(({ flow }) => flow === "call") ?? rows.at(-2) ?? rows[0];
  const source = place.text ?? (placeText(place) || telling.text);
  return [source, size.filter(Boolean).join("  ")];
}

// No known edge leads to the cases of a jump table that were not counted, or to a landing pad. Each
// is put under the indirect jump before it, or with none under the block before it.
function guessEdges(code: Code, drawn: number[]): InnerEdge[] {
  const { instructions, blocks } = code.answer;
  const isIndirect = (block: number) => instructions[code.lastOf(block)].flow === "indirect";
  let jump = drawn.find(isIndirect);
  return drawn.slice(1).flatMap((to, before): InnerEdge[] => {
    if (isIndirect(drawn[before])) jump = drawn[before];
    if (code.arriving[to].some(({ from }) => from !== to)) return [];
    const wasNotCounted = !code.answer.is_counted || !blocks[to].weight;
    if (jump === undefined || jump === to || !wasNotCounted)
      return [{ from: drawn[before], to, type: "fall", count: 0 }];
    return [{ from: jump, to, type: "indirect", count: 0 }];
  });
}

export function flowScene(code: Code): FlowScene {
  const { blocks, edges, instructions } = code.answer;
  const isDrawn = (block: number) =>
    !block || (code.isShown(block) && !instructions[blocks[block].first].is_padding);
  const drawn = [...blocks.keys()].filter(isDrawn);
  const nodeOf = new Map(drawn.map((block, node) => [block, node]));
  const inner = edges
    .filter(isInner)
    .filter(({ from, to }) => nodeOf.has(from) && nodeOf.has(to))
    .filter(({ count }) => !code.hidesIdle || !code.neverRan(count))
    .sort((a, b) => a.count - b.count);
  const guesses = guessEdges(code, drawn);
  const all = [...guesses, ...inner];
  const links = all.map((edge, index) => ({
    from: nodeOf.get(edge.from) ?? 0,
    to: nodeOf.get(edge.to) ?? 0,
    weight: index < guesses.length && edge.type === "fall" ? -1 : code.edgeWeight(edge),
  }));
  const lines = drawn.map((block) => nodeLines(code, block));
  const heights = lines.map(({ length }) => (length + 1) * LINE_HEIGHT + 2 * PADDING);
  const { boxes, routes, bounds } = layOut(heights, links);
  const nodes = drawn.map((block, node) => ({ block, box: boxes[node], lines: lines[node] }));
  return {
    code,
    nodes: new Map(nodes.map((node) => [node.block, node])),
    routes: all
      .map((edge, index) => ({ edge, points: routes[index], isGuess: index < guesses.length }))
      .filter(({ edge, isGuess }) => !isGuess || edge.type === "indirect"),
    bounds,
  };
}

const MOST_DESCRIBED_EDGES = 6;

// A title and rows, for a tooltip.
export function describeBlock(code: Code, block: number): [string, [string, string][]] {
  const { blocks, instructions, is_counted, unit } = code.answer;
  const { length, weight, callee_weight } = blocks[block];
  const offsetOf = (index: number) => instructions[blocks[index].first].offset;
  const sampled = (part: number) =>
    part ? `${formatQuantity(part, unit)} · ${code.weightText(part)}` : "";
  const leaving = code.leaving[block];
  const exits = leaving.slice(0, MOST_DESCRIBED_EDGES).map((edge): [string, string] => [
    isInner(edge) ? `To ${offsetOf(edge.to)}` : edge.type === "return" ? "Returns" : "Leaves",
    is_counted ? [formatCount(edge.count), code.shareText(edge)].filter(Boolean).join(" · ") : "",
  ]);
  const more = leaving.length - exits.length;
  const rows: [string, string][] = [
    ["Source", placeText(placeOfBlock(code, block))],
    is_counted ? ["Ran", counted(weight, "time")] : ["Here", sampled(weight) || "no samples"],
    ["In callees", sampled(callee_weight)],
    ...exits,
    ["And", is_counted && more ? counted(more, "rarer target") : ""],
  ];
  const title = `${offsetOf(block)}: ${counted(length, "instruction")}`;
  return [title, rows.filter(([, text]) => text)];
}
