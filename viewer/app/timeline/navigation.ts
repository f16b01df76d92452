// Zooming and panning by wheel, trackpad, drag, keys and buttons.
import { html } from "../../shared/elements";
import { isExported } from "../api";
import { button } from "../shell/controls";
import type { Shortcut } from "../shell/shortcuts";
import { clamp, type Axis } from "./axis";
import { continuedGesture, type DragStep } from "./gesture";

export const GROUP = "Timeline";

const KEY_ZOOM = 1.5;
const KEY_PAN = 0.12; // of the width
const SELECTION_MARGIN = 0.04;
const LINE_PIXELS = 33;
// A pinch sends many small steps and a wheel a few large ones, so the large ones are cut short.
const ZOOM_PER_PIXEL = 0.01;
const LARGEST_ZOOM_PIXELS = 35;

// Browsers report a pinch as a wheel with Ctrl.
export function followWheel(axis: Axis, scroller: HTMLElement, ruler: HTMLElement): void {
  const turn = (event: WheelEvent) => {
    const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS;
    const { deltaX, deltaY } = event;
    const isPinch = event.ctrlKey || event.metaKey;
    const isSideways = !isPinch && (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY));
    const target = event.target as Element;
    const canScroll = scroller.scrollHeight > scroller.clientHeight || target.closest(".legend");
    if (!isPinch && !isSideways && canScroll && !ruler.contains(target)) return;
    event.preventDefault();
    const gesture = continuedGesture(event);
    const pixels = clamp(deltaY * scale, -LARGEST_ZOOM_PIXELS, LARGEST_ZOOM_PIXELS);
    if (isSideways) axis.pan((deltaX || deltaY) * scale, gesture);
    else axis.zoom(Math.exp(pixels * ZOOM_PER_PIXEL), axis.pointerX(event), gesture);
  };
  scroller.addEventListener("wheel", turn, { passive: false });
}

export function panning(axis: Axis, press: PointerEvent): DragStep {
  let last = press.clientX;
  return (event, gesture) => {
    axis.pan(last - event.clientX, gesture);
    last = event.clientX;
  };
}

function showAll(axis: Axis): void {
  axis.show({ start: 0, end: axis.duration });
}

function showSelection(axis: Axis): void {
  if (!axis.selection) return;
  const { start, end } = axis.selection;
  const margin = (end - start) * SELECTION_MARGIN;
  axis.show({ start: start - margin, end: end + margin });
}

// Keeps the selection in view if its middle is.
function focusX(axis: Axis): number {
  const { start, end } = axis.selection ?? axis.visible;
  const x = axis.x((start + end) / 2);
  return x >= 0 && x <= axis.width ? x : axis.width / 2;
}

export function navigationShortcuts(axis: Axis, pointerX: () => number | undefined): Shortcut[] {
  const zoom = (factor: number) => (event: Event) => {
    axis.zoom(factor, pointerX() ?? focusX(axis), continuedGesture(event));
  };
  const pan = (share: number) => (event: Event) => {
    axis.pan(share * axis.width, continuedGesture(event));
  };
  const toSelection = {
    keys: ["z"],
    text: "Zoom to the selection",
    run: showSelection.bind(null, axis),
  };
  return [
    { keys: ["w", "ArrowUp"], text: "Zoom in", run: zoom(1 / KEY_ZOOM) },
    { keys: ["s", "ArrowDown"], text: "Zoom out", run: zoom(KEY_ZOOM) },
    { keys: ["a", "ArrowLeft"], text: "Earlier", run: pan(-KEY_PAN) },
    { keys: ["d", "ArrowRight"], text: "Later", run: pan(KEY_PAN) },
    ...(isExported ? [] : [toSelection]),
    { keys: ["0"], text: "Show the whole run", run: showAll.bind(null, axis) },
    { keys: ["Pinch, Ctrl+wheel"], text: "Zoom; on the ruler, the wheel alone" },
    { keys: ["Swipe, Shift+drag"], text: "Pan; on the ruler, a drag alone" },
  ].map((shortcut) => ({ ...shortcut, group: GROUP }));
}

export function makeZoomButtons(axis: Axis): HTMLElement {
  const zoom = (factor: number) => () => {
    axis.zoom(factor, focusX(axis));
  };
  const out = button("−", "Zoom out (S)", zoom(2));
  const closer = button("+", "Zoom in (W)", zoom(1 / 2));
  const selection = button("Range", "Zoom to the selection (Z)", showSelection.bind(null, axis));
  const all = button("All", "Show the whole run (0)", showAll.bind(null, axis));
  selection.hidden = isExported;
  axis.watch(() => {
    out.disabled = all.disabled = axis.length === axis.duration;
    selection.disabled = !axis.selection;
  });
  const attributes = { class: "segments", role: "group", "aria-label": "Zoom" };
  return html("div", attributes, out, closer, selection, all);
}
