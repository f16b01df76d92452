// What the pointer does in every plot: tooltips, clicks, and drags that select or pan.
import { isExported } from "../api";
import { hideTooltip, showTooltip } from "../shell/overlays";
import type { Shortcut } from "../shell/shortcuts";
import type { State } from "../state";
import { selecting, type Axis } from "./axis";
import { followDrag, newGesture, type DragStep } from "./gesture";
import type { Marks } from "./marks";
import { GROUP, panning } from "./navigation";

export interface Tip {
  title: string;
  rows: [string, string][];
}

// `x` and `y` are pixels from the plot's corner.
export interface Plot {
  describe: (x: number, y: number) => Tip | undefined;
  choose?: (x: number, y: number) => Partial<State> | undefined;
}

const EDGE_PIXELS = 4;

// By its path, since the button's own handler may have removed the target.
function isOnButton(event: Event): boolean {
  return event.composedPath().some((target) => target instanceof HTMLButtonElement);
}

export class Pointer {
  private hasDragged = false;
  // A double-click begins as a click, whose change it has to take back.
  private lastClick: { undoing: Partial<State>; gesture: string } | undefined;

  constructor(
    private readonly axis: Axis,
    private readonly marks: Marks,
  ) {
    axis.watch(hideTooltip);
  }

  attach(element: HTMLElement, plot: Plot): void {
    const place = (event: MouseEvent): [number, number] => [
      this.axis.pointerX(event),
      event.clientY - element.getBoundingClientRect().top,
    ];
    element.addEventListener("pointermove", (event) => {
      const [x, y] = place(event);
      const tip = event.buttons || isOnButton(event) ? undefined : plot.describe(x, y);
      this.marks.point(isOnButton(event) ? undefined : x);
      element.classList.toggle("at-edge", this.oppositeEdge(x) !== undefined);
      if (tip) showTooltip(event, tip.title, tip.rows);
      else hideTooltip();
    });
    element.addEventListener("pointerleave", () => {
      this.marks.point(undefined);
      hideTooltip();
    });
    element.addEventListener("pointerdown", (event) => {
      if (event.button !== 2 && !isOnButton(event)) this.press(element, event);
    });
    if (isExported) return;
    element.addEventListener("click", (event) => {
      if (this.hasDragged || event.detail > 1 || isOnButton(event)) return;
      this.click(plot.choose?.(...place(event)) ?? {});
    });
    element.addEventListener("dblclick", (event) => {
      if (!isOnButton(event)) this.selectEverything();
    });
  }

  shortcuts(): Shortcut[] {
    const { store } = this.axis;
    const clear = () => {
      store.set(this.axis.selection ? { from: undefined, to: undefined } : { unit: undefined });
    };
    return [
      { keys: ["Drag"], text: "Select a range, or move its edge" },
      { keys: ["Click"], text: "Select a span, or see who holds the memory" },
      { keys: ["Double-click"], text: "Select everything" },
      { keys: ["Escape"], text: "Clear the range, then the unit", run: clear },
    ].map((shortcut) => ({ ...shortcut, group: GROUP }));
  }

  // The time of the edge that stays, if `x` is on the other.
  private oppositeEdge(x: number): number | undefined {
    const { selection } = this.axis;
    if (!selection || isExported) return undefined;
    const toStart = Math.abs(this.axis.x(selection.start) - x);
    const toEnd = Math.abs(this.axis.x(selection.end) - x);
    if (Math.min(toStart, toEnd) > EDGE_PIXELS) return undefined;
    return toStart < toEnd ? selection.end : selection.start;
  }

  private stretching(press: PointerEvent): DragStep {
    const { axis } = this;
    const x = axis.pointerX(press);
    const anchor = this.oppositeEdge(x) ?? axis.time(x);
    return (event, gesture) => {
      const time = axis.time(axis.pointerX(event));
      const range = { start: Math.min(anchor, time), end: Math.max(anchor, time) };
      axis.store.set(selecting(range), gesture);
    };
  }

  private press(element: HTMLElement, press: PointerEvent): void {
    const pans = isExported || press.shiftKey || press.button === 1;
    const step = pans ? panning(this.axis, press) : this.stretching(press);
    this.hasDragged = false;
    followDrag(element, press, (event, gesture) => {
      this.hasDragged = true;
      this.lastClick = undefined;
      step(event, gesture);
    });
  }

  private click(change: Partial<State>): void {
    const { store } = this.axis;
    const fields = Object.keys(change) as (keyof State)[];
    const undoing = Object.fromEntries(fields.map((field) => [field, store.state[field]]));
    this.lastClick = { undoing, gesture: newGesture() };
    store.set(change, this.lastClick.gesture);
  }

  private selectEverything(): void {
    const { undoing, gesture } = this.lastClick ?? {};
    this.axis.store.set({ ...undoing, from: 0, to: this.axis.duration }, gesture);
  }
}
