// One answer about memory as a picture: the categories stacked, under the larger measures' lines.
import { formatCount, formatQuantity } from "../../shared/quantity";
import type { Measure, Memory, Peak } from "../answers";
import { colour } from "../shell/theme";
import { columnRange, type Axis } from "./axis";
import { Graph, highestInView, paintGrid, snap, type Pen } from "./drawing";
import type { Tip } from "./pointer";
import { momentText, roundSize } from "./ticks";

export const MEASURES: Measure[] = ["requested", "allocated", "backing"];

const HEADROOM = 28; // for the peak's button
const LEVEL_COUNT = 5;
// A resident size may dwarf what is stacked, which must stay readable.
const ENVELOPE_TIMES_THE_STACK = 5;
const SPIKE_REACH = 2; // pixels
const SPIKE_TIMES_ITS_NEIGHBOUR = 1.5;
const TOOLTIP_CATEGORIES = 10;

export interface Envelope {
  measure: Measure;
  name: string;
  values: number[];
  isOffScale: boolean;
}

function size(bytes: number): string {
  return formatQuantity(bytes, "bytes");
}

export class MemoryChart {
  envelopes: Envelope[] = [];
  private top = 0;
  private readonly total: number[];
  private readonly layers: { name: string; tops: number[] }[];

  constructor(
    private readonly axis: Axis,
    readonly memory: Memory,
    private readonly chosen: Measure,
  ) {
    this.total = memory.totals[memory.stacked] ?? [];
    let tops: number[] = [];
    this.layers = memory.categories.map(({ name, values }) => {
      tops = values.map((value, column) => value + (tops[column] ?? 0));
      return { name, tops };
    });
    this.rescale();
  }

  get isEmpty(): boolean {
    return ![this.total, ...this.envelopes.map(({ values }) => values)].flat().some(Boolean);
  }

  // Fits the height to what is in view.
  rescale(): void {
    const { axis, memory } = this;
    const stack = highestInView(axis, memory, this.total);
    this.top = stack;
    this.envelopes = MEASURES.slice(MEASURES.indexOf(memory.stacked) + 1).flatMap((measure) => {
      const values = memory.totals[measure];
      if (!values) return [];
      const highest = highestInView(axis, memory, values);
      const mayDwarf = measure === this.chosen || !stack;
      const isOffScale = !mayDwarf && highest > stack * ENVELOPE_TIMES_THE_STACK;
      if (!isOffScale) this.top = Math.max(this.top, highest);
      return [{ measure, name: this.nameOf(measure), values, isOffScale }];
    });
  }

  y(bytes: number, height: number): number {
    return Math.max(-2, height - (bytes / (this.top || 1)) * (height - HEADROOM));
  }

  levels(): number[] {
    const step = roundSize(this.top / LEVEL_COUNT);
    return Array.from({ length: Math.floor(this.top / step) }, (_, index) => (index + 1) * step);
  }

  paint(pen: Pen, height: number, colours: Map<string, string>): void {
    const graph = new Graph(pen, this.axis, this.memory, (bytes) => this.y(bytes, height));
    paintGrid(pen, this.axis, height);
    for (const level of this.levels()) pen.fillRect(0, snap(graph.y(level)), this.axis.width, 1);
    // The lines come first, or they would cover a spike that is as thin as they are.
    for (const { measure, values } of this.envelopes) {
      if (measure === "backing") graph.stroke(values, colour("muted"));
      else graph.stroke(values, colour("text"), [2, 2]);
    }
    // Each layer reaches down to the base, so that rounding opens no gaps between them.
    for (const { name, tops } of [...this.layers].reverse())
      graph.fill(tops, colours.get(name) ?? colour("muted"));
  }

  paintPeak(pen: Pen, height: number, peak: Peak): void {
    const x = snap(this.axis.x(peak.time));
    if (!peak.bytes || peak.measure !== this.memory.stacked || x < 0 || x > this.axis.width) return;
    const y = Math.max(HEADROOM, this.y(peak.bytes, height));
    pen.fillStyle = colour("accent");
    pen.strokeStyle = colour("surface");
    pen.fillRect(x, HEADROOM / 2, 1, y - HEADROOM / 2);
    pen.beginPath();
    pen.arc(x + 0.5, y, 3.5, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  }

  // The column at `x`, or a spike beside it, which would be too thin to hit.
  columnAt(x: number): number | undefined {
    const { axis, memory, total } = this;
    const pointed = axis.column(memory, x);
    if (!(pointed in total)) return undefined;
    const first = Math.max(0, axis.column(memory, x - SPIKE_REACH));
    const near = total.slice(first, axis.column(memory, x + SPIKE_REACH) + 1);
    const highest = Math.max(...near);
    const isSpike = highest > total[pointed] * SPIKE_TIMES_ITS_NEIGHBOUR;
    return isSpike ? first + near.indexOf(highest) : pointed;
  }

  describe(column: number): Tip {
    const { axis, memory } = this;
    const held = memory.categories
      .filter(({ values }) => values[column])
      .sort((left, right) => right.values[column] - left.values[column]);
    const rows: Tip["rows"] = held
      .slice(0, TOOLTIP_CATEGORIES)
      .map(({ name, values }) => [name, size(values[column])]);
    if (held.length > rows.length)
      rows.push(["and", `${formatCount(held.length - rows.length)} more`]);
    for (const measure of MEASURES) {
      const values = memory.totals[measure];
      if (values && measure !== memory.stacked)
        rows.push([`total ${this.nameOf(measure)}`, size(values[column])]);
    }
    const moment = momentText(axis, columnRange(memory, column).start);
    return { title: `${size(this.total[column])} ${memory.stacked} at ${moment}`, rows };
  }

  private nameOf(measure: Measure): string {
    return measure === "backing" && !this.memory.is_regions ? "resident" : measure;
  }
}
