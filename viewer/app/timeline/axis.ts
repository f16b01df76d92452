// The one mapping between time and pixels that all tracks share, and the ways to move it. Tracks
// paint their last answer through it, so a zoom shows at once and sharpens when the next arrives.
import type { Columns } from "../answers";
import type { Parameters } from "../api";
import type { State, Store } from "../state";

export interface Range {
  start: number;
  end: number;
}

const SHORTEST_NS = 10;

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(value, high));
}

export function columnRange({ start, step }: Columns, column: number): Range {
  return { start: start + column * step, end: start + (column + 1) * step };
}

export function selecting({ start, end }: Range): Partial<State> {
  const from = Math.round(start);
  return { from, to: Math.max(from + 1, Math.round(end)) };
}

export class Axis {
  width = 0;
  visible: Range;
  // The URL has whole nanoseconds, in which the small steps of a pinch would round to nothing.
  private unrounded: Range | undefined;
  private readonly listeners: ((state: State) => void)[] = [];

  // `gauge` is any element that lies where the plots do.
  constructor(
    readonly store: Store,
    readonly duration: number,
    private readonly gauge: HTMLElement,
  ) {
    this.visible = { start: 0, end: duration };
    store.watch(this.update);
    new ResizeObserver(this.update).observe(gauge);
    queueMicrotask(this.update); // by then the gauge is in the page
  }

  get length(): number {
    return this.visible.end - this.visible.start;
  }

  get selection(): Range | undefined {
    const { from, to } = this.store.state;
    if (from === undefined && to === undefined) return undefined;
    return { start: from ?? 0, end: Math.min(to ?? Infinity, this.duration) };
  }

  // What asks for the visible range with a column to each pixel.
  get columns(): Parameters {
    return { from: this.visible.start, to: this.visible.end, columns: this.width };
  }

  // Calls `listener` after each change of the state or the width, while the timeline is shown.
  watch(listener: (state: State) => void): void {
    this.listeners.push(listener);
  }

  x(time: number): number {
    return ((time - this.visible.start) * this.width) / this.length;
  }

  time(x: number): number {
    return this.visible.start + (x * this.length) / this.width;
  }

  pointerX(event: MouseEvent): number {
    return clamp(event.clientX - this.gauge.getBoundingClientRect().left, 0, this.width);
  }

  column({ start, step }: Columns, x: number): number {
    return Math.floor((Math.min(this.time(x), this.visible.end - 0.5) - start) / step);
  }

  show(range: Range, gesture?: string): void {
    this.unrounded = this.fit(range);
    const start = Math.round(this.unrounded.start);
    const end = Math.round(this.unrounded.end);
    const isWhole = start === 0 && end === this.duration;
    this.store.set(isWhole ? { start: undefined, end: undefined } : { start, end }, gesture);
  }

  // A factor above 1 shows more. The moment at `x` stays where it is.
  zoom(factor: number, x: number, gesture?: string): void {
    const { start, end } = this.unrounded ?? this.visible;
    const length = Math.max(SHORTEST_NS, (end - start) * factor);
    const newStart = start + ((end - start - length) * x) / this.width;
    this.show({ start: newStart, end: newStart + length }, gesture);
  }

  pan(pixels: number, gesture?: string): void {
    const { start, end } = this.unrounded ?? this.visible;
    const shift = (pixels * (end - start)) / this.width;
    this.show({ start: start + shift, end: end + shift }, gesture);
  }

  private fit(range: Range): Range {
    const length = Math.min(Math.max(range.end - range.start, SHORTEST_NS), this.duration);
    const start = clamp(range.start, 0, this.duration - length);
    return { start, end: start + length };
  }

  private readonly update = (): void => {
    const { state } = this.store;
    const { start = 0, end = this.duration } = state;
    this.visible = this.fit({ start, end: Math.min(end, this.duration) });
    const exact = this.unrounded;
    if (exact && (Math.round(exact.start) !== start || Math.round(exact.end) !== end))
      this.unrounded = undefined;
    this.width = state.page === "timeline" ? this.gauge.clientWidth : 0;
    if (this.width) for (const listener of this.listeners) listener(state);
  };
}
