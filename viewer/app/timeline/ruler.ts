// The times along the top, under a bar that shows which part of the run they are.
import { formatQuantity } from "../../shared/quantity";
import { Canvas } from "../shell/canvas";
import { hideTooltip, showTooltip } from "../shell/overlays";
import { colour } from "../shell/theme";
import type { Axis, Range } from "./axis";
import { snap, type Pen } from "./drawing";
import { followDrag, newGesture, type DragStep } from "./gesture";
import { panning } from "./navigation";
import { formatMoment, momentText, multiplesInView, tickStep } from "./ticks";

const BAR_HEIGHT = 11; // with the space round it

function paintBar(pen: Pen, axis: Axis): void {
  const paint = ({ start, end }: Range, name: string, least: number, thickness: number) => {
    const width = Math.max(least, ((end - start) * axis.width) / axis.duration);
    const left = Math.min((start * axis.width) / axis.duration, axis.width - width);
    pen.fillStyle = colour(name);
    pen.fillRect(snap(left), 6 - thickness / 2, snap(width), thickness);
  };
  paint({ start: 0, end: axis.duration }, "line", 0, 4);
  if (axis.length < axis.duration) paint(axis.visible, "muted", 6, 6);
  if (axis.selection) paint(axis.selection, "selection", 2, 2);
}

function paintTicks(pen: Pen, axis: Axis, height: number): void {
  const step = tickStep(axis);
  const smallStep = step / (String(step).startsWith("2") ? 4 : 5);
  pen.fillStyle = colour("strong-line");
  if (smallStep >= 1)
    for (const time of multiplesInView(axis, smallStep))
      pen.fillRect(snap(axis.x(time)), height - 3, 1, 3);
  pen.font = pen.font.replace("12px", "11px");
  for (const time of multiplesInView(axis, step)) {
    const x = snap(axis.x(time));
    const label = time ? formatMoment(time, step, axis.visible.end) : "0";
    pen.fillStyle = colour("strong-line");
    pen.fillRect(x, height - 17, 1, 17);
    pen.fillStyle = colour("muted");
    if (x + 5 + pen.measureText(label).width < axis.width) pen.fillText(label, x + 5, height - 11);
  }
}

function centring(axis: Axis): DragStep {
  return (event, gesture) => {
    const start = (axis.pointerX(event) * axis.duration) / axis.width - axis.length / 2;
    axis.show({ start, end: start + axis.length }, gesture);
  };
}

function describeBar(axis: Axis, event: MouseEvent): void {
  const time = (value: number) => formatQuantity(value, "nanoseconds");
  showTooltip(event, `${time(axis.length)} of ${time(axis.duration)} in view`, [
    ["from", momentText(axis, axis.visible.start)],
    ["to", momentText(axis, axis.visible.end)],
  ]);
}

export function makeRuler(axis: Axis): HTMLElement {
  const canvas = new Canvas("Time since the recording began", (pen, _, height) => {
    paintBar(pen, axis);
    paintTicks(pen, axis, height);
  });
  const { element } = canvas;
  axis.watch(() => {
    canvas.redraw();
  });
  element.addEventListener("pointerdown", (press) => {
    if (press.button === 2) return;
    if (press.offsetY >= BAR_HEIGHT) {
      followDrag(element, press, panning(axis, press));
      return;
    }
    const gesture = newGesture();
    const centre = centring(axis);
    centre(press, gesture);
    followDrag(element, press, (event) => {
      centre(event, gesture);
    });
  });
  element.addEventListener("pointermove", (event) => {
    if (event.offsetY < BAR_HEIGHT && !event.buttons) describeBar(axis, event);
    else hideTooltip();
  });
  element.addEventListener("pointerleave", hideTooltip);
  return element;
}
