// What the plots' paintings have in common.
import type { Columns } from "../answers";
import { colour } from "../shell/theme";
import { clamp, columnRange, type Axis, type Range } from "./axis";
import { multiplesInView, tickStep } from "./ticks";

export type Pen = CanvasRenderingContext2D;
export type Values = (number | null)[];

export function snap(x: number): number {
  return Math.round(x * devicePixelRatio) / devicePixelRatio;
}

// The left and width of a range, or nothing if it is out of view. It covers whole pixels and at
// least one, since what is blended into a part of a pixel fades from sight.
export function extent(axis: Axis, { start, end }: Range): [number, number] | undefined {
  if (end < axis.visible.start || start >= axis.visible.end) return undefined;
  const left = clamp(snap(axis.x(start)), 0, axis.width - 1);
  return [left, Math.max(1, Math.min(snap(axis.x(end)), axis.width) - left)];
}

function visitColumns(
  axis: Axis,
  columns: Columns,
  values: Values,
  visit: (value: number | null, left: number, width: number) => void,
): void {
  values.forEach((value, column) => {
    const place = extent(axis, columnRange(columns, column));
    if (place) visit(value, ...place);
  });
}

export function highestInView(axis: Axis, columns: Columns, values: Values): number {
  let highest = 0;
  visitColumns(axis, columns, values, (value) => (highest = Math.max(highest, value ?? 0)));
  return highest;
}

// Values as heights in a plot.
export class Graph {
  constructor(
    private readonly pen: Pen,
    private readonly axis: Axis,
    private readonly columns: Columns,
    readonly y: (value: number) => number,
  ) {}

  fill(values: Values, style: string): void {
    const { pen } = this;
    const base = this.y(0);
    pen.fillStyle = style;
    visitColumns(this.axis, this.columns, values, (value, left, width) => {
      if (!value) return;
      const height = Math.max(1, snap(base - this.y(value)));
      pen.fillRect(left, base - height, width, height);
    });
  }

  stroke(values: Values, style: string, dashes: number[] = []): void {
    const { pen } = this;
    let isJoined = false;
    pen.beginPath();
    visitColumns(this.axis, this.columns, values, (value, left, width) => {
      if (value !== null) {
        const y = snap(this.y(value)) - 0.5;
        if (isJoined) pen.lineTo(left + 0.5, y);
        else pen.moveTo(left, y);
        pen.lineTo(left + width + 0.5, y);
      }
      isJoined = value !== null;
    });
    pen.strokeStyle = style;
    pen.setLineDash(dashes);
    pen.stroke();
    pen.setLineDash([]);
  }
}

export function paintGrid(pen: Pen, axis: Axis, height: number): void {
  pen.fillStyle = colour("hover");
  for (const time of multiplesInView(axis, tickStep(axis)))
    pen.fillRect(snap(axis.x(time)), 0, 1, height);
}

// `name` is a variable of the theme that has no transparency of its own.
export function translucent(name: string, opacity: number): string {
  return colour(name) + Math.round(opacity * 255).toString(16).padStart(2, "0");
}
