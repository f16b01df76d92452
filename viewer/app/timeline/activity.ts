// The tracks of threads and counters. They take no filter, so that what is left out stays in sight.
import { html } from "../../shared/elements";
import { formatCount } from "../../shared/quantity";
import type { Tracks } from "../answers";
import { Loader } from "../loader";
import { button } from "../shell/controls";
import { CounterRow } from "./counter";
import { lookOf } from "./lanes";
import { ThreadRow } from "./thread";
import { headingRow, keyEntry, type Stage } from "./track";

const FIRST_THREADS = 12;
const MORE_THREADS = 24;

interface Row<Item> {
  element: HTMLElement;
  show: (tracks: Tracks, item: Item) => void;
}

// Rows outlive answers, since a drag goes on while they arrive.
function rowList<Item>(
  stage: Stage,
  Kind: new (stage: Stage, tracks: Tracks, item: Item) => Row<Item>,
) {
  const element = html("div", {});
  const rows: Row<Item>[] = [];
  const show = (tracks: Tracks, items: Item[]) => {
    for (const item of items.slice(rows.length)) {
      const row = new Kind(stage, tracks, item);
      rows.push(row);
      element.append(row.element);
    }
    rows.forEach((row, index) => {
      row.element.hidden = index >= items.length;
      if (index < items.length) row.show(tracks, items[index]);
    });
  };
  return { element, show };
}

// Names each look once it has been seen, so that the key stays still during a zoom.
function makeKey() {
  const entries = {
    cpu: keyEntry("cpu", "CPU"),
    samples: keyEntry("cpu", "samples"),
    wait: keyEntry("wait", "waiting"),
    preempted: keyEntry("preempted", "preempted"),
    idle: keyEntry("idle", "idle"),
    io: keyEntry("io", "I/O"),
    probe: keyEntry("probe", "probe"),
    unit: keyEntry("compilation", "compilation"),
    scope: keyEntry("scope", "scope"),
    gc: keyEntry("gc", "GC"),
    merged: keyEntry("merged", "merged"),
  };
  for (const entry of Object.values(entries)) entry.hidden = true;
  const show = ({ threads, texts, counts_samples }: Tracks) => {
    for (const { cpu, spans, lanes } of threads) {
      if (cpu.length) entries[counts_samples ? "samples" : "cpu"].hidden = false;
      for (const { kind, label, idle } of lanes)
        label.forEach((text, row) => (entries[lookOf(kind, texts[text], idle[row])].hidden = false));
      for (const type of new Set(spans.type)) entries[type].hidden = false;
      if (spans.count.some((count) => count > 1)) entries.merged.hidden = false;
    }
  };
  return { element: headingRow("Threads", ...Object.values(entries)), show };
}

export function makeActivity(stage: Stage): HTMLElement {
  let limit = FIRST_THREADS;
  const key = makeKey();
  const threads = rowList(stage, ThreadRow);
  const counters = rowList(stage, CounterRow);
  const load = () => {
    loader.load({ ...stage.axis.columns, limit });
  };
  const more = button("Show more", "", () => {
    limit += MORE_THREADS;
    load();
  });
  const count = html("span", { class: "muted" });
  const rest = html("div", { class: "more", hidden: "" }, count, more);
  const parts = [key.element, threads.element, rest, counters.element];
  const element = html("div", { class: "activity" }, ...parts);
  const loader = new Loader("tracks", element, (tracks) => {
    const shown = tracks.threads.length;
    key.show(tracks);
    threads.show(tracks, tracks.threads);
    counters.show(tracks, tracks.counters);
    rest.hidden = shown >= tracks.thread_count;
    count.textContent = `${formatCount(shown)} of ${formatCount(tracks.thread_count)} threads`;
    const isEmpty = !shown && !tracks.counters.length;
    return isEmpty ? "this recording has no CPU samples, waits, scopes or counters" : undefined;
  });
  stage.axis.watch(load);
  return element;
}
