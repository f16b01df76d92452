// The report's findings. Each is a link to the view that shows it.
import { html } from "../../shared/elements";
import type { Recording } from "../answers";
import { ask, isExported } from "../api";
import type { Context } from "../context";
import { Loader } from "../loader";
import type { Ranking, Report } from "../report-answer";
import { notesCard, phasesCard, rankingCard, ROWS, runtimeCard, unitsCard } from "./cards";
import { figures } from "./figures";
import { pathsCard } from "./paths-card";
import { emptyKindsCard, kindCard, threadsCard, waitsCard } from "./system-cards";

function cards(recording: Recording, report: Report): HTMLElement[] {
  const memory = report.account === "regions" ? "Regions at their peak" : "Memory at its peak";
  return [
    figures(recording, report),
    pathsCard(report),
    runtimeCard(report),
    rankingCard("CPU time", report.cpu, "nanoseconds", "cpu"),
    waitsCard(report),
    ...report.other_kinds.map(kindCard),
    rankingCard(memory, report.peak, "bytes", "peak"),
    unitsCard("Hungriest", report.units, "memory"),
    unitsCard("Slowest", report.slowest_units, "time"),
    phasesCard(report.phases),
    rankingCard("Never freed", report.live, "bytes", "live"),
    threadsCard(report),
    emptyKindsCard(report),
    notesCard(recording, report),
  ].filter((card) => card !== undefined);
}

async function ranking(recording: Recording, of: string): Promise<Ranking | null> {
  if (!recording.kinds.some(({ name }) => name === of)) return null;
  const { total, count, rows, peak_time } = await ask("sites", { of, limit: ROWS });
  return { value: total, count, sites: rows, time_ns: peak_time ?? 0 };
}

// The report reads the whole file, which takes seconds if it is large. These two read little of it.
async function firstCards(recording: Recording): Promise<HTMLElement[]> {
  const [cpu, peak] = await Promise.all([ranking(recording, "cpu"), ranking(recording, "peak")]);
  return [
    figures(recording, { cpu, off_cpu: null, peak, series: null, runtime: null }),
    rankingCard("CPU time", cpu, "nanoseconds", "cpu"),
    rankingCard("Memory at its peak", peak, "bytes", "peak"),
  ].filter((card) => card !== undefined);
}

export function makeOverview({ recording, store }: Context): HTMLElement {
  const content = html("div", { class: "cards" });
  const rest = html("div", { class: "rest", "aria-busy": "false" });
  const loader = new Loader("report", rest, (report) => {
    content.replaceChildren(...cards(recording, report));
    return undefined;
  });
  let hasBegun = false;
  const begin = async () => {
    hasBegun = true;
    rest.setAttribute("aria-busy", "true");
    // The report will fail in the same way, and say why.
    if (!isExported) content.append(...(await firstCards(recording).catch(() => [])));
    loader.load({});
  };
  store.watch(({ page }) => {
    if (page === "overview" && !hasBegun) void begin();
  });
  return html("div", { class: "overview" }, content, rest);
}
