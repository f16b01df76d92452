// An annotation, with what the listing and the graph both look up in it.
import { formatCount, formatShare } from "../../shared/quantity";
import type { Annotation, Block, CodePlace, Edge } from "../code-answer";

export const HOT = 0.1; // of the greatest weight

export type InnerEdge = Edge & { to: number };

export const isInner = (edge: Edge): edge is InnerEdge => edge.to !== null;

function largest(weights: number[]): number {
  return weights.reduce((most, weight) => Math.max(most, weight), 1);
}

export class Code {
  readonly blockOf: number[] = []; // by instruction, like the next
  readonly placeOf: CodePlace[] = [];
  readonly leaving: Edge[][]; // by block, heaviest first, like the next
  readonly arriving: Edge[][];
  readonly hottest: number[]; // the blocks that have any weight
  private readonly most: Record<"instruction" | "block" | "edge", number>;

  // With `hidesIdle`, the blocks that never ran are left out.
  constructor(
    readonly answer: Annotation,
    readonly hidesIdle: boolean,
  ) {
    const { instructions, places, blocks, edges } = answer;
    blocks.forEach(({ first, length }, block) => {
      for (let index = first; index < first + length; index++) this.blockOf[index] = block;
    });
    places.forEach((place, index) => {
      const end = places.at(index + 1)?.first ?? instructions.length;
      for (let at = place.first; at < end; at++) this.placeOf[at] = place;
    });
    this.leaving = blocks.map(() => []);
    this.arriving = blocks.map(() => []);
    for (const edge of [...edges].sort((a, b) => this.edgeWeight(b) - this.edgeWeight(a))) {
      this.leaving[edge.from].push(edge);
      if (isInner(edge)) this.arriving[edge.to].push(edge);
    }
    const cost = (block: number) => this.cost(blocks[block]);
    this.hottest = [...blocks.keys()].filter(cost).sort((a, b) => cost(b) - cost(a));
    this.most = {
      instruction: largest(instructions.map(({ weight }) => weight)),
      block: largest(blocks.map(({ weight }) => weight)),
      edge: largest(edges.map(({ count }) => count)),
    };
  }

  // From 0 to 1.
  heat(of: "instruction" | "block" | "edge", weight: number): number {
    return weight / this.most[of];
  }

  // Without counts, it is a guess for the layout, and is never shown.
  edgeWeight({ from, to, type, count }: Edge): number {
    const { is_counted, blocks } = this.answer;
    const weigh = (block: number) => blocks[block].weight + blocks[block].callee_weight;
    const guess = to === null ? 0 : weigh(to) + Math.min(weigh(from), weigh(to));
    return (is_counted ? count : guess) + (type === "fall" ? 0.5 : 0);
  }

  // Samples cannot tell.
  neverRan(weight: number): boolean {
    return this.answer.is_counted && !weight;
  }

  isShown(block: number): boolean {
    return !block || !this.hidesIdle || !this.neverRan(this.answer.blocks[block].weight);
  }

  lastOf(block: number): number {
    const { first, length } = this.answer.blocks[block];
    return first + length - 1;
  }

  weightText(weight: number): string {
    if (this.answer.is_counted) return formatCount(weight);
    return weight ? formatShare(weight, this.answer.total + this.answer.callee_total) : "";
  }

  // Of the times that its block was left. Empty unless there was a choice, and it is counted.
  shareText({ from, count }: Edge): string {
    const { flow, weight } = this.answer.instructions[this.lastOf(from)];
    if (!this.answer.is_counted || !weight || (flow !== "branch" && flow !== "indirect")) return "";
    if (!count) return "never";
    return count === weight ? "always" : formatShare(count, weight);
  }

  private cost({ weight, callee_weight, length }: Block): number {
    return this.answer.is_counted ? weight * length : weight + callee_weight;
  }
}

// For a column too narrow for the whole count, which a tooltip has.
export function briefCount(count: number): string {
  if (count < 1e10) return formatCount(count);
  return count.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 4 });
}
