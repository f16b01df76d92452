// The memory track: the legend and the switch of measures, over the chart and its peak.
import { html } from "../../shared/elements";
import { formatQuantity } from "../../shared/quantity";
import type { Measure, Memory } from "../answers";
import { isExported } from "../api";
import { Loader } from "../loader";
import { Canvas } from "../shell/canvas";
import { choices } from "../shell/controls";
import { filterOf, type State, type Store } from "../state";
import { columnRange, selecting } from "./axis";
import { categoryColours, Legend } from "./legend";
import { MEASURES, MemoryChart, type Envelope } from "./memory-chart";
import { NO_STACKS, PeakMarker, showingHolders } from "./peak";
import { headingRow, keyEntry, trackRow, type Stage } from "./track";

const MEANINGS: Record<Measure, string> = {
  requested: "The bytes that the program asked for",
  allocated: "The bytes that it was given, with padding",
  backing: "The bytes taken from the system: the regions' segments, or a process's resident size",
};

export function measureSwitch(store: Store): HTMLElement {
  const all = MEASURES.map((measure) => ({
    label: measure.charAt(0).toUpperCase() + measure.slice(1),
    title: MEANINGS[measure],
    change: { measure },
    isOn: (state: State) => state.measure === measure,
  }));
  return choices(store, "Measure", "segments", all);
}

function envelopeKey({ measure, name, isOffScale }: Envelope): HTMLElement {
  const entry = keyEntry(`line ${measure}`, isOffScale ? `${name} ↑` : name);
  entry.title = MEANINGS[measure] + (isOffScale ? ". It goes above the top of the chart." : "");
  return entry;
}

class MemoryTrack {
  readonly rows: HTMLElement[];
  private chart: MemoryChart | undefined;
  private readonly canvas: Canvas;
  private readonly legend: Legend;
  private readonly levels = html("div", { class: "levels" });
  private readonly envelopes = html("div", { class: "envelopes" });
  private readonly remark = html("p", { class: "remark muted", hidden: "" });

  constructor(private readonly stage: Stage) {
    const { axis, recording, store, pointer } = stage;
    const marker = new PeakMarker(axis, this.refresh);
    this.legend = new Legend(stage);
    this.canvas = new Canvas("Memory over time", (pen, _, height) => {
      this.chart?.paint(pen, height, categoryColours(recording));
      if (marker.peak) this.chart?.paintPeak(pen, height, marker.peak);
    });
    const part = html("div", { class: "chart" }, this.canvas.element);
    const plot = html("div", { class: "plot" }, part, marker.element);
    const loader = new Loader("memory", part, (memory, { measure }) =>
      this.show(memory, measure as Measure),
    );
    this.rows = [
      headingRow("Memory", this.legend.element, measureSwitch(store)),
      trackRow("memory", [this.envelopes, this.levels], plot),
      this.remark,
    ];
    pointer.attach(plot, { describe: this.describe, choose: this.choose });
    axis.watch((state) => {
      const { measure } = state;
      loader.load(isExported ? { measure } : { ...filterOf(state), ...axis.columns });
      this.refresh();
    });
  }

  private show(memory: Memory, measure: Measure): string | undefined {
    this.chart = new MemoryChart(this.stage.axis, memory, measure);
    this.legend.show(memory);
    this.remark.hidden = memory.stacked === measure;
    this.remark.textContent = memory.totals.backing
      ? `${NO_STACKS}: it is the line, and the allocated bytes are stacked under it.`
      : `${NO_STACKS} and is not known for this selection. The allocated bytes are shown.`;
    this.refresh();
    return this.chart.isEmpty ? "no memory is held in this range" : undefined;
  }

  private readonly refresh = (): void => {
    const { chart } = this;
    if (!chart || !this.stage.axis.width) return;
    chart.rescale();
    const height = this.canvas.element.clientHeight;
    const labels = chart.levels().map((level) => {
      const label = html("span", {}, formatQuantity(level, "bytes").replace(/\.0+ /, " "));
      label.style.top = `${chart.y(level, height)}px`;
      return label;
    });
    this.levels.replaceChildren(...labels);
    this.envelopes.replaceChildren(...chart.envelopes.map(envelopeKey).reverse());
    this.canvas.redraw();
  };

  private readonly describe = (x: number) => {
    const column = this.chart?.columnAt(x);
    return column === undefined ? undefined : this.chart?.describe(column);
  };

  private readonly choose = (x: number): Partial<State> | undefined => {
    const column = this.chart?.columnAt(x);
    if (!this.chart || column === undefined) return undefined;
    const { memory } = this.chart;
    const holders = showingHolders(this.stage.store.state, memory.stacked);
    return { ...selecting(columnRange(memory, column)), ...holders };
  };
}

export function makeMemory(stage: Stage): HTMLElement[] {
  if (stage.recording.kinds.some((kind) => kind.is_memory)) return new MemoryTrack(stage).rows;
  if (stage.recording.imported) return [];
  return [headingRow("Memory", html("span", { class: "muted" }, "This recording has no memory."))];
}
