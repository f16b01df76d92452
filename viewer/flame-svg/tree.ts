// The whole call tree, unpacked from the file. src/render/svg/svg_data.h specifies the encoding.

export interface Frame {
  name: string;
  label: string;
  file: string;
  module: string;
  type: string;
  fill: string;
  line: number;
}

// The figures of a differential graph, whose tree only gives the widths.
export interface Changes {
  self: Float64Array;
  total: Float64Array;
  baseSelf: Float64Array;
  baseTotal: Float64Array;
  ofSelf: Float64Array; // in VERDICTS, like the next
  ofTotal: Float64Array;
  level: Float64Array; // in the settings' `levelFills`
}

// Nodes are numbered in preorder from the root, 0. So the descendants of a node are the numbers
// after it and below its `end`, and no walk needs recursion.
export interface Tree {
  frames: Frame[];
  size: number;
  frame: Float64Array;
  self: Float64Array;
  count: Float64Array;
  // In a chart, the parent's own weight since the previous sibling ended.
  lead: Float64Array;
  total: Float64Array;
  parent: Uint32Array;
  depth: Uint32Array;
  end: Uint32Array;
  changes: Changes | undefined;
}

class Reader {
  private position = 0;
  private readonly decoder = new TextDecoder("utf-8", { ignoreBOM: true });

  constructor(private readonly bytes: Uint8Array) {}

  // Multiplies rather than shifts, because shifts keep only 32 bits.
  number(): number {
    let value = 0;
    for (let scale = 1; this.position < this.bytes.length; scale *= 128) {
      const byte = this.bytes[this.position++];
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw new Error("its data is cut off");
  }

  text(): string {
    const length = this.number();
    this.position += length;
    return this.decoder.decode(this.bytes.subarray(this.position - length, this.position));
  }

  column(size: number): Float64Array {
    return new Float64Array(size).map(() => this.number());
  }
}

async function inflate(base64: string): Promise<Uint8Array> {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

function readFrames(reader: Reader): Frame[] {
  const texts = Array.from({ length: reader.number() }, () => reader.text());
  const text = () => texts[reader.number()];
  return Array.from({ length: reader.number() }, () => ({
    name: text(),
    label: text(),
    file: text(),
    module: text(),
    type: text(),
    fill: text(),
    line: reader.number(),
  }));
}

function link(rises: Float64Array, self: Float64Array) {
  const size = rises.length;
  const parent = new Uint32Array(size);
  const depth = new Uint32Array(size);
  const path = [0];
  for (let node = 1; node < size; node++) {
    depth[node] = depth[node - 1] + 1 - rises[node];
    parent[node] = path[depth[node] - 1];
    path[depth[node]] = node;
  }
  const total = self.slice();
  const end = new Uint32Array(size).map((_, node) => node + 1);
  for (let node = size - 1; node > 0; node--) {
    total[parent[node]] += total[node];
    end[parent[node]] = Math.max(end[parent[node]], end[node]);
  }
  return { parent, depth, total, end };
}

function readChanges(reader: Reader, size: number): Changes {
  const columns = Array.from({ length: 7 }, () => reader.column(size));
  const [self, total, baseSelf, baseTotal, ofSelf, ofTotal, level] = columns;
  return { self, total, baseSelf, baseTotal, ofSelf, ofTotal, level };
}

export async function readTree(base64: string, isCompared: boolean): Promise<Tree> {
  const reader = new Reader(await inflate(base64));
  const frames = readFrames(reader);
  const size = reader.number();
  const [rises, frame, self, count, lead] = Array.from({ length: 5 }, () => reader.column(size));
  const changes = isCompared ? readChanges(reader, size) : undefined;
  return { frames, size, frame, self, count, lead, changes, ...link(rises, self) };
}

export function frameOf(tree: Tree, node: number): Frame {
  return tree.frames[tree.frame[node]];
}

export function fillOf(tree: Tree, node: number, levelFills: string[]): string {
  return tree.changes ? levelFills[tree.changes.level[node]] : frameOf(tree, node).fill;
}

export function sumOf(column: Float64Array, nodes: number[]): number {
  return nodes.reduce((sum, node) => sum + column[node], 0);
}
