// The server's tree, indexed for drawing and for moving about in it.
import type { FrameType, Tree } from "../answers";
import { shortName } from "./short-name";

export interface Frame {
  name: string;
  file: string;
  line: number;
  module: string;
  type: FrameType;
}

export interface Matches {
  texts: boolean[]; // whether each of the tree's texts has the search in it
  weights: number[]; // as the tree's `matched`
  total: number;
  current: number | undefined; // in a comparison, that side's part of the total
}

export class Frames {
  readonly rows: number[][] = []; // the nodes of each depth, from left to right
  readonly parent: number[] = [];
  private readonly labels = new Map<number, string>();

  constructor(readonly tree: Tree) {
    tree.depth.forEach((depth, node) => {
      this.parent.push(depth ? (this.rows[depth - 1].at(-1) ?? 0) : 0);
      (this.rows[depth] ??= []).push(node);
    });
  }

  name(node: number): string {
    return this.tree.texts[this.tree.name[node]];
  }

  // Whether its name may be one of C++ or Rust, of which parts can be left out.
  private isCompiled(node: number): boolean {
    return this.tree.type[node] === "native" || this.tree.type[node] === "inlined";
  }

  // Without a mark of folded stacks, which its colour tells.
  wholeLabel(node: number): string {
    return this.name(node).replace(/(.)_\[[kji]\]$/, "$1");
  }

  label(node: number): string {
    if (!this.isCompiled(node)) return this.wholeLabel(node);
    const label = this.labels.get(node) ?? shortName(this.wholeLabel(node));
    this.labels.set(node, label);
    return label;
  }

  frame(node: number): Frame {
    const { texts, file, line, module, type } = this.tree;
    return {
      name: this.name(node),
      file: texts[file[node]],
      line: line[node],
      module: texts[module[node]],
      type: type[node],
    };
  }

  children(node: number): number[] {
    const below = this.rows.at(this.tree.depth[node] + 1) ?? [];
    return below.filter((child) => this.parent[child] === node);
  }

  widest(nodes: number[]): number | undefined {
    const { value } = this.tree;
    return nodes.length ? nodes.reduce((a, b) => (value[b] > value[a] ? b : a)) : undefined;
  }

  // As the state's `zoom`.
  pathTo(node: number): string {
    const names = [];
    for (let step = node; step; step = this.parent[step]) names.push(this.name(step));
    return names.reverse().join("\n");
  }

  // The deepest node on a path that is in the tree. A name may itself have several lines.
  follow(path: string): number {
    const text = `${path}\n`;
    let node = 0;
    for (let offset = 0; ; offset += this.name(node).length + 1) {
      const isNext = (child: number) => text.startsWith(`${this.name(child)}\n`, offset);
      const next = path ? this.children(node).find(isNext) : undefined;
      if (next === undefined) return node;
      node = next;
    }
  }

  // The server's figures take in the frames that it left out, so they are used if it has searched.
  search(text: string, wasSearched: boolean): Matches {
    const { tree } = this;
    const wanted = text.toLowerCase();
    const texts = tree.texts.map((name) => name.toLowerCase().includes(wanted));
    if (wasSearched) {
      const { matched, matched_total, matched_current } = tree;
      return { texts, weights: matched, total: matched_total, current: matched_current };
    }
    const weights = this.sumMatches(texts, tree.value);
    const current = tree.changes && this.sumMatches(texts, tree.changes.value)[0];
    return { texts, weights, total: weights[0], current };
  }

  private sumMatches(texts: boolean[], values: number[]): number[] {
    const weights = values.map(() => 0);
    for (let node = weights.length - 1; node > 0; node--) {
      if (texts[this.tree.name[node]]) weights[node] = values[node];
      weights[this.parent[node]] += weights[node];
    }
    return weights;
  }
}
