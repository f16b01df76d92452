// A thread's waits, I/O calls and probe hits: how they look, and what a click selects.
import { formatCount, formatQuantity } from "../../shared/quantity";
import type { Lane } from "../answers";
import { baseName } from "../places";
import { kindTitle } from "../profile/kinds";
import { fitText } from "../shell/canvas";
import { colour } from "../shell/theme";
import type { State } from "../state";
import { selecting, type Axis, type Range } from "./axis";
import { extent, translucent, type Pen } from "./drawing";
import type { Tip } from "./pointer";
import { NARROWEST_LABEL } from "./spans";
import { momentText } from "./ticks";

export const LANE_HEIGHT = 14; // as .lane-name in timeline.css

const BOX_HEIGHT = LANE_HEIGHT - 1;
const LOWEST_BOX = 3;

// timeline.css has the same in the key.
const COLOURS = {
  wait: "series-6",
  preempted: "series-5",
  idle: "strong-line",
  io: "series-4",
  probe: "series-3",
};

type Look = keyof typeof COLOURS;

export interface LaneSpan extends Range {
  kind: string;
  look: Look;
  time: number;
  count: number;
  bytes: number;
  label: string;
  detail: string;
}

export function lookOf(kind: string, label: string, isIdle: boolean): Look {
  if (kind !== "off-cpu") return kind.startsWith("probe:") ? "probe" : "io";
  if (isIdle) return "idle";
  return label === "preempted" ? "preempted" : "wait";
}

// The longest first, so that it hides none that is nested in it.
export function spansOf(lane: Lane, texts: string[]): LaneSpan[] {
  const spans = lane.start.map((start, row) => ({
    kind: lane.kind,
    look: lookOf(lane.kind, texts[lane.label[row]], lane.idle[row]),
    start,
    end: lane.end[row],
    time: lane.time[row],
    count: lane.count[row],
    bytes: lane.bytes[row],
    label: texts[lane.label[row]],
    detail: texts[lane.detail[row]],
  }));
  return spans.sort((left, right) => right.end - right.start - (left.end - left.start));
}

function nameOf({ kind, look, label, detail }: LaneSpan): string {
  if (look === "io") return `${detail} ${kind === "disk" ? baseName(label) : label}`;
  return look === "idle" ? `idle (${label})` : label;
}

// A box is as high as the share of its pixels' time that its spans took, so that many brief waits
// do not look like one long one. A hit that takes no time is a full tick.
function heightOf(axis: Axis, { start, end, time }: LaneSpan): number {
  const share = time ? time / Math.max(end - start, axis.time(1) - axis.time(0)) : 1;
  return Math.max(LOWEST_BOX, Math.round(Math.min(1, share) * BOX_HEIGHT));
}

export function paintLane(pen: Pen, axis: Axis, spans: LaneSpan[], top: number): void {
  pen.save();
  pen.font = pen.font.replace("12px", "10px");
  for (const span of spans) {
    const place = extent(axis, span);
    if (!place) continue;
    const width = place[1] > 3 ? place[1] - 1 : place[1];
    const height = heightOf(axis, span);
    pen.fillStyle = translucent(COLOURS[span.look], width < 3 ? 0.8 : 0.45);
    pen.fillRect(place[0], top + BOX_HEIGHT - height, width, height);
    pen.fillStyle = colour(span.look === "idle" ? "muted" : "text");
    if (width >= NARROWEST_LABEL)
      pen.fillText(fitText(pen, nameOf(span), width - 7), place[0] + 4, top + LANE_HEIGHT / 2);
  }
  pen.restore();
}

export function describeSpan(axis: Axis, span: LaneSpan): Tip {
  const { kind, look, count, time, bytes, label, detail } = span;
  const isMerged = count > 1;
  const rows: Tip["rows"] = [["kind", kindTitle(kind)]];
  const name = look === "io" ? `${detail} ${label}` : nameOf(span) || kind;
  if (isMerged) rows.push([time ? "longest" : "first", name]);
  if (time) rows.push([isMerged ? "together" : "duration", formatQuantity(time, "nanoseconds")]);
  if (bytes) rows.push(["size", formatQuantity(bytes, "bytes")]);
  if (kind === "off-cpu" && detail) rows.push(["woken by", detail]);
  rows.push(["from", momentText(axis, span.start)]);
  return { title: isMerged ? `${formatCount(count)} of them, merged` : name, rows };
}

// Its stack is what there is to know about it.
export function choosingSpan({ kind, start, end }: LaneSpan, tid: number): Partial<State> {
  const fresh = { unit: undefined, pid: undefined, weight: undefined, zoom: undefined };
  const range = selecting({ start, end: Math.max(end, start + 1) });
  return { ...fresh, ...range, of: kind, thread: String(tid) };
}
