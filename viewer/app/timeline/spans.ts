// A thread's nested scopes, compilations and GC phases: how they look, and what a click selects.
import { formatCount, formatQuantity } from "../../shared/quantity";
import type { SpanType, ThreadTrack } from "../answers";
import { fitText } from "../shell/canvas";
import { colour } from "../shell/theme";
import type { State } from "../state";
import { selecting, type Axis, type Range } from "./axis";
import { extent, translucent, type Pen } from "./drawing";
import type { Tip } from "./pointer";
import { momentText } from "./ticks";

export const LEVEL_HEIGHT = 17;

const BOX_HEIGHT = LEVEL_HEIGHT - 1;
export const NARROWEST_LABEL = 24;
const REACH = 2; // pixels by which the pointer may miss

// Besides its colour, a compilation has a bar along its top, and a GC phase one along its bottom.
// timeline.css draws the same in the key.
const LOOKS: Record<SpanType, { name: string; colour: string; barTop?: number }> = {
  scope: { name: "scope", colour: "series-0" },
  unit: { name: "compilation", colour: "series-1", barTop: 0 },
  gc: { name: "GC phase", colour: "series-3", barTop: BOX_HEIGHT - 2 },
};

export interface Span extends Range {
  depth: number;
  name: string;
  type: SpanType;
  unit: number;
  count: number;
}

export function spansOf({ spans }: ThreadTrack, texts: string[]): Span[] {
  return spans.depth.map((depth, index) => ({
    depth,
    start: spans.start[index],
    end: spans.end[index],
    name: texts[spans.name[index]],
    type: spans.type[index],
    unit: spans.unit[index],
    count: spans.count[index],
  }));
}

// Scopes of one name share a shade, so that a repeated pattern of phases shows.
function opacityOf({ type, name }: Span): number {
  if (type !== "scope") return 0.5;
  let sum = 0;
  for (let index = 0; index < Math.min(name.length, 32); index++) sum += name.charCodeAt(index);
  return 0.3 + 0.09 * (sum % 4);
}

function paintBox(pen: Pen, span: Span, left: number, top: number, width: number): void {
  const look = LOOKS[span.type];
  const isMerged = span.count > 1;
  pen.fillStyle = translucent(look.colour, width < 3 ? 0.85 : isMerged ? 0.25 : opacityOf(span));
  pen.fillRect(left, top, width, BOX_HEIGHT);
  pen.fillStyle = translucent(look.colour, 0.5);
  if (isMerged)
    for (let x = Math.ceil(left / 3) * 3; x < left + width - 0.5; x += 3)
      pen.fillRect(x, top, 1, BOX_HEIGHT);
  pen.fillStyle = colour(look.colour);
  if (look.barTop !== undefined) pen.fillRect(left, top + look.barTop, width, 2);
}

function labelOf({ name, count }: Span): string {
  return count > 1 ? `${formatCount(count)} merged` : name;
}

export function paintSpans(pen: Pen, axis: Axis, spans: Span[], firstTop: number): void {
  pen.font = pen.font.replace("12px", "11px");
  for (const span of spans) {
    const place = extent(axis, span);
    if (!place) continue;
    const left = place[0];
    const width = place[1] > 3 ? place[1] - 1 : place[1];
    const top = firstTop + span.depth * LEVEL_HEIGHT;
    paintBox(pen, span, left, top, width);
    pen.fillStyle = pen.strokeStyle = colour("text");
    if (width >= NARROWEST_LABEL)
      pen.fillText(fitText(pen, labelOf(span), width - 7), left + 4, top + LEVEL_HEIGHT / 2);
    if (span.count === 1 && span.unit === axis.store.state.unit)
      pen.strokeRect(left + 0.5, top + 0.5, width - 1, BOX_HEIGHT - 1);
  }
}

// Of those that lie over each other, the shortest.
export function nearest<Item extends Range>(axis: Axis, items: Item[], x: number): Item | undefined {
  const distance = ({ start, end }: Item) => Math.max(0, axis.x(start) - x, x - axis.x(end));
  const length = ({ start, end }: Item) => end - start;
  return items
    .filter((item) => distance(item) <= REACH)
    .sort((left, right) => distance(left) - distance(right) || length(left) - length(right))[0];
}

export function spanAt(axis: Axis, spans: Span[], x: number, depth: number): Span | undefined {
  const level = spans.filter((span) => span.depth === depth);
  return nearest(axis, level, x);
}

export function describeSpan(axis: Axis, span: Span): Tip {
  const { name, type, unit, count, start, end } = span;
  const times: Tip["rows"] = [
    [count > 1 ? "over" : "duration", formatQuantity(end - start, "nanoseconds")],
    ["from", momentText(axis, start)],
  ];
  if (count > 1) {
    const title = `${formatCount(count)} spans, merged: zoom in to tell them apart`;
    return { title, rows: [["longest", name], ...times] };
  }
  const kind = type === "unit" ? `${LOOKS.unit.name}, unit ${unit}` : LOOKS[type].name;
  return { title: name, rows: [["kind", kind], ...times] };
}

export function choosingSpan(span: Span, spans: Span[], state: State): Partial<State> {
  if (span.unit && span.count === 1) return { unit: span.unit, from: undefined, to: undefined };
  // The filter of one compilation would leave nothing of a span in another.
  const around = spans.filter((one) => one.unit && one.start <= span.start && one.end >= span.end);
  const isElsewhere = around.length > 0 && !around.some(({ unit }) => unit === state.unit);
  return { ...selecting(span), ...(isElsewhere ? { unit: undefined } : {}) };
}
