// The track of one counter: a line at its highest value in each column.
import { html } from "../../shared/elements";
import { formatCount } from "../../shared/quantity";
import type { Tracks } from "../answers";
import { Canvas } from "../shell/canvas";
import { colour } from "../shell/theme";
import { Graph, highestInView, paintGrid, translucent, type Pen } from "./drawing";
import type { Tip } from "./pointer";
import { momentText } from "./ticks";
import { trackRow, type Stage } from "./track";

type Counter = Tracks["counters"][number];

const HEADROOM = 6;

export class CounterRow {
  readonly element: HTMLElement;
  private readonly canvas: Canvas;
  private readonly name = html("span", { class: "clipped" });
  private readonly scale = html("span", { class: "scale muted" });
  private highest = 0;

  constructor(
    private readonly stage: Stage,
    private tracks: Tracks,
    private counter: Counter,
  ) {
    this.canvas = new Canvas(`Counter ${counter.name}`, this.paint);
    const plot = html("div", { class: "plot" }, this.canvas.element);
    this.element = trackRow("counter", [this.name, this.scale], plot);
    stage.pointer.attach(plot, { describe: this.describe });
    stage.axis.watch(this.refresh);
  }

  show(tracks: Tracks, counter: Counter): void {
    this.tracks = tracks;
    this.counter = counter;
    this.name.textContent = this.name.title = counter.name;
    this.refresh();
  }

  private readonly refresh = (): void => {
    this.highest = highestInView(this.stage.axis, this.tracks, this.counter.high);
    this.scale.textContent = `up to ${formatCount(this.highest)}`;
    this.canvas.redraw();
  };

  private readonly paint = (pen: Pen, _: number, height: number): void => {
    const { axis } = this.stage;
    const y = (value: number) => height - (value / (this.highest || 1)) * (height - HEADROOM);
    const graph = new Graph(pen, axis, this.tracks, y);
    paintGrid(pen, axis, height);
    graph.fill(this.counter.high, translucent("series-4", 0.14));
    graph.fill(this.counter.low, translucent("series-4", 0.14));
    graph.stroke(this.counter.high, colour("series-4"));
  };

  private readonly describe = (x: number): Tip => {
    const { axis } = this.stage;
    const column = axis.column(this.tracks, x);
    const ends = new Set([this.counter.low[column], this.counter.high[column]]);
    const values = [...ends].filter((value) => typeof value === "number").map(formatCount);
    return {
      title: `${this.counter.name} at ${momentText(axis, axis.time(x))}`,
      rows: [["value", values.join(" to ") || "not set"]],
    };
  };
}
