// The track of one thread: its CPU activity, its lanes of waits, I/O and probes, and its spans.
import { html } from "../../shared/elements";
import { formatCount, formatShare } from "../../shared/quantity";
import type { Lane, ThreadTrack, Tracks } from "../answers";
import { kindHeading } from "../profile/kinds";
import { Canvas } from "../shell/canvas";
import { button } from "../shell/controls";
import { Graph, paintGrid, translucent, type Pen } from "./drawing";
import * as lanes from "./lanes";
import type { Tip } from "./pointer";
import * as spans from "./spans";
import { momentText } from "./ticks";
import { trackRow, type Stage } from "./track";

const CPU_HEIGHT = 21;
const GAP = 2;
const LANES_TOP = CPU_HEIGHT + GAP; // where their names start too
const FOLDED_LEVELS = 4;
const IMPORTED_LEVELS = 10; // where spans are all that there is
const MOST_LEVELS = 200; // browsers limit the size of a canvas

// The share of each column that was spent on a CPU. A sample stands for the time before it, which
// may be many columns, so what does not fit in its own column goes to the earlier ones.
function loadsOf(cpu: number[], step: number): number[] {
  const loads = cpu.map(() => 0);
  for (let column = cpu.length - 1, rest = 0; column >= 0; column--) {
    rest += cpu[column];
    loads[column] = Math.min(1, rest / step);
    rest = Math.max(0, rest - step);
  }
  return loads;
}

// Samples of anything else are drawn against the fullest column of any thread.
function densitiesOf(counts: number[], { threads }: Tracks): number[] {
  const most = Math.max(1, ...threads.map(({ cpu }) => Math.max(0, ...cpu)));
  return counts.map((count) => count / most);
}

export class ThreadRow {
  readonly element: HTMLElement;
  private loads: number[] = [];
  private spans: spans.Span[] = [];
  private lanes: lanes.LaneSpan[][] = [];
  private readonly laneNames = html("div", {});
  private isUnfolded = false;
  private readonly canvas: Canvas;
  private readonly name = button("", "", () => {
    this.stage.store.set({ thread: this.isChosen ? undefined : this.key });
  });
  private readonly fold = button("", "", () => {
    this.isUnfolded = !this.isUnfolded;
    this.show(this.tracks, this.thread);
  });

  constructor(
    private readonly stage: Stage,
    private tracks: Tracks,
    private thread: ThreadTrack,
  ) {
    this.canvas = new Canvas(`Activity of thread ${thread.tid}`, this.paint);
    const plot = html("div", { class: "plot" }, this.canvas.element);
    this.name.className = "name";
    this.fold.className = "fold muted";
    this.element = trackRow("thread", [this.name, this.laneNames, this.fold], plot);
    stage.pointer.attach(plot, { describe: this.describe, choose: this.choose });
    stage.axis.watch(this.refresh);
  }

  show(tracks: Tracks, thread: ThreadTrack): void {
    const levels = Math.min(thread.depth_count, this.isUnfolded ? MOST_LEVELS : this.foldedLevels);
    this.tracks = tracks;
    this.thread = thread;
    const { cpu } = thread;
    this.loads = tracks.counts_samples ? densitiesOf(cpu, tracks) : loadsOf(cpu, tracks.step);
    this.spans = spans.spansOf(thread, tracks.texts).filter(({ depth }) => depth < levels);
    this.lanes = thread.lanes.map((lane) => lanes.spansOf(lane, tracks.texts));
    const height = Math.max(CPU_HEIGHT + GAP, this.spansTop + levels * spans.LEVEL_HEIGHT);
    this.canvas.element.style.height = `${height}px`;
    this.label(levels);
    this.refresh();
  }

  private label(levels: number): void {
    const { tid, pid, name, process, depth_count } = this.thread;
    const title = `Thread ${tid} (${name}) of process ${pid} (${process}): click to filter by it`;
    // Replacing what is under a pressed button would swallow the click.
    if (this.name.title !== title)
      this.name.replaceChildren(
        html("span", { class: "clipped" }, name || process || "thread"),
        html("span", { class: "muted" }, tid ? ` ${tid}` : ""),
      );
    this.name.title = title;
    this.name.disabled = !this.key;
    this.laneNames.replaceChildren(...this.thread.lanes.map(this.laneName));
    this.fold.hidden = depth_count <= this.foldedLevels;
    this.fold.setAttribute("aria-expanded", String(this.isUnfolded));
    this.fold.textContent = `${levels} of ${formatCount(depth_count)} levels`;
  }

  private readonly laneName = ({ kind }: Lane): HTMLElement => {
    const isSampled = this.stage.recording.kinds.find(({ name }) => name === kind)?.sampled;
    const text = kindHeading(kind) + (isSampled ? " (sampled)" : "");
    return html("div", { class: "lane-name muted clipped", title: text }, text);
  };

  private get spansTop(): number {
    if (this.lanes.length) return LANES_TOP + this.lanes.length * lanes.LANE_HEIGHT + GAP;
    return GAP + (this.thread.cpu.length ? CPU_HEIGHT : GAP);
  }

  // What the filter knows it by. An imported thread may have no id, and no name either.
  private get key(): string {
    return this.thread.tid ? String(this.thread.tid) : this.thread.name;
  }

  private get foldedLevels(): number {
    return this.stage.recording.imported ? IMPORTED_LEVELS : FOLDED_LEVELS;
  }

  private get isChosen(): boolean {
    const { thread } = this.stage.store.state;
    return thread === String(this.thread.tid) || thread === this.thread.name;
  }

  private readonly refresh = (): void => {
    const { thread, pid = this.thread.pid } = this.stage.store.state;
    const isLeftOut = (thread !== undefined && !this.isChosen) || pid !== this.thread.pid;
    this.element.classList.toggle("dimmed", isLeftOut);
    this.name.setAttribute("aria-pressed", String(this.isChosen));
    this.canvas.redraw();
  };

  private readonly paint = (pen: Pen, _: number, height: number): void => {
    const { axis } = this.stage;
    const graph = new Graph(pen, axis, this.tracks, (load) => CPU_HEIGHT - load * (CPU_HEIGHT - 5));
    paintGrid(pen, axis, height);
    graph.fill(this.loads, translucent("series-2", 0.7));
    this.lanes.forEach((lane, row) => {
      lanes.paintLane(pen, axis, lane, LANES_TOP + row * lanes.LANE_HEIGHT);
    });
    spans.paintSpans(pen, axis, this.spans, this.spansTop);
  };

  private spanAt(x: number, y: number): spans.Span | undefined {
    const depth = Math.floor((y - this.spansTop) / spans.LEVEL_HEIGHT);
    return spans.spanAt(this.stage.axis, this.spans, x, depth);
  }

  private laneSpanAt(x: number, y: number): lanes.LaneSpan | undefined {
    const lane = this.lanes[Math.floor((y - LANES_TOP) / lanes.LANE_HEIGHT)] ?? [];
    return spans.nearest(this.stage.axis, lane, x);
  }

  private readonly describe = (x: number, y: number): Tip => {
    const { axis } = this.stage;
    const span = this.spanAt(x, y);
    if (span) return spans.describeSpan(axis, span);
    const laneSpan = this.laneSpanAt(x, y);
    if (laneSpan) return lanes.describeSpan(axis, laneSpan);
    const { name, tid, pid, process } = this.thread;
    const column = axis.column(this.tracks, x);
    const load = this.loads[column] ?? 0;
    return {
      title: `${name || "thread"} ${tid || ""} at ${momentText(axis, axis.time(x))}`,
      rows: [
        this.tracks.counts_samples
          ? ["samples here", formatCount(this.thread.cpu[column] ?? 0)]
          : ["on a CPU", load ? `${formatShare(load, 1)}, by its samples` : "no sample here"],
        ["process", pid || process ? `${process} ${pid || ""}` : "not known"],
      ],
    };
  };

  private readonly choose = (x: number, y: number) => {
    const laneSpan = this.laneSpanAt(x, y);
    if (laneSpan) return lanes.choosingSpan(laneSpan, this.thread.tid);
    const span = this.spanAt(x, y);
    if (!span) return undefined;
    const { state } = this.stage.store;
    const change = spans.choosingSpan(span, this.spans, state);
    // The filter of another thread would leave nothing of it.
    return this.isChosen ? change : { ...change, thread: undefined };
  };
}
