// The overview's sections on waits, threads, I/O, faults, cross calls, counters and probes.
import { html } from "../../shared/elements";
import { counted, formatCount, formatQuantity } from "../../shared/quantity";
import { isExported } from "../api";
import { kindTitle } from "../profile/kinds";
import type { KindRanking, Report, ThreadTime } from "../report-answer";
import { fragmentOf, type State } from "../state";
import { card, rankingCard, ROWS, type Card } from "./cards";

const time = (value: number) => formatQuantity(value, "nanoseconds");

export function kindCard(ranking: KindRanking): Card {
  const { kind, unit, sampled } = ranking;
  const title = kindTitle(kind, sampled);
  const view = ["disk", "net", "other-io"].includes(kind) ? { weight: "time" } : {};
  return rankingCard(title, ranking, unit, kind, view);
}

// They were asked for by name, so that nothing happened is an answer too.
export function emptyKindsCard({ other_kinds }: Report): Card {
  const empty = other_kinds.filter(({ sites }) => !sites.length);
  const rows = empty.map(({ kind }) => html("p", { class: "note" }, kindTitle(kind)));
  return card("Recorded, and none happened", undefined, rows);
}

export function waitsCard({ off_cpu: waits }: Report): Card {
  if (!waits?.value) return undefined;
  const element = kindCard(waits);
  if (!waits.idle_ns) return element;
  const href = fragmentOf({ page: "timeline", of: waits.kind, idle: true });
  const threads = counted(waits.idle_threads, "thread");
  const text = `${time(waits.idle_ns)} of idle waiting in ${threads} is left out.`;
  element?.append(html("a", { class: "note", ...(!isExported && { href }) }, text));
  return element;
}

function threadRow(thread: ThreadTime, longest: number): HTMLElement {
  const { tid, name, wall_ns, off_cpu_ns, idle_ns } = thread;
  const cpu = thread.cpu_ns ?? 0;
  const parts = { on: cpu, off: off_cpu_ns - idle_ns, idle: idle_ns };
  const bars = Object.entries(parts).map(([look, value]) => {
    const bar = html("i", { class: look });
    bar.style.width = `${(100 * value) / longest}%`;
    return bar;
  });
  const of = cpu > off_cpu_ns ? "cpu" : "off-cpu";
  const state: Partial<State> = { page: "timeline", thread: String(tid), of };
  const off = `${time(off_cpu_ns)} ${idle_ns > off_cpu_ns / 2 ? "off, idle" : "off"}`;
  return html(
    "a",
    { class: "row thread-time", ...(!isExported && { href: fragmentOf(state) }) },
    html("span", { class: "number" }, time(wall_ns)),
    html("span", { class: "shares" }, ...bars),
    html("span", { class: "clipped name", title: `${name} ${tid}` }, `${name} ${tid}`),
    html("span", { class: "clipped muted" }, `${time(cpu)} on CPU, ${off}`),
  );
}

export function threadsCard({ cpu, threads, thread_count }: Report): Card {
  if (!cpu) return undefined;
  const shown = threads.slice(0, ROWS);
  const longest = Math.max(1, ...shown.map(({ wall_ns }) => wall_ns));
  const part = shown.length < thread_count ? `: ${shown.length} of ${formatCount(thread_count)}` : "";
  const rows = shown.map((thread) => threadRow(thread, longest));
  return card(`Wall time of threads${part}`, undefined, rows);
}
