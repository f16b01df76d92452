// The report's findings. Each is a link to the view that shows it.
import { html } from "../../shared/elements";
import type { Context } from "../context";
import { Loader } from "../loader";
import type { Report } from "../report-answer";
import { figures } from "./figures";
import { notesCard, phasesCard, rankingCard, runtimeCard, unitsCard } from "./cards";

function cards(context: Context, report: Report): (HTMLElement | undefined)[] {
  const memory = report.account === "regions" ? "Regions at their peak" : "Memory at its peak";
  return [
    runtimeCard(report),
    rankingCard("CPU time", report.cpu, "nanoseconds", "cpu"),
    rankingCard(memory, report.peak, "bytes", "peak"),
    unitsCard("Hungriest", report.units, "memory"),
    unitsCard("Slowest", report.slowest_units, "time"),
    phasesCard(report.phases),
    rankingCard("Never freed", report.live, "bytes", "live"),
    notesCard(context.recording, report),
  ];
}

export function makeOverview(context: Context): HTMLElement {
  const content = html("div", { class: "cards" });
  const page = html("div", { class: "overview" }, content);
  const loader = new Loader("report", page, (report) => {
    const shown = cards(context, report).filter((card) => card !== undefined);
    content.replaceChildren(figures(context.recording, report), ...shown);
    return undefined;
  });
  context.store.watch((state) => {
    if (state.page === "overview") loader.load({});
  });
  return page;
}
