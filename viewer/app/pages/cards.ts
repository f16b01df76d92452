// The sections of the overview. Each is undefined if the report has nothing for it.
import { html } from "../../shared/elements";
import { counted, formatCount, formatQuantity, formatShare } from "../../shared/quantity";
import type { Recording, Site, Unit, UnitRow } from "../answers";
import { isExported } from "../api";
import { baseName, placeText, rankedMeasure, unitState, wakerText } from "../places";
import type { Finding, Phase, Ranking, Report } from "../report-answer";
import { meter } from "../shell/controls";
import { fragmentOf, type State } from "../state";

export const ROWS = 6;
const PHASE_ROWS = 8;

export type Card = HTMLElement | undefined;

export function card(title: string, more: Partial<State> | undefined, rows: HTMLElement[]): Card {
  const link = more ? [html("a", { href: fragmentOf(more) }, "Show all")] : [];
  const heading = html("h2", {}, html("span", {}, title), ...link);
  return rows.length ? html("section", { class: "card" }, heading, ...rows) : undefined;
}

// The detail gives way to the place, which must keep its line.
function row(state: Partial<State> | undefined, value: string, bar: HTMLElement, texts: string[]) {
  const [name, detail = "", place = ""] = texts;
  const title = texts.filter(Boolean).join("\n");
  return html(
    "a",
    { class: "row", title, ...(state && { href: fragmentOf(state) }) },
    html("span", { class: "number" }, value),
    bar,
    html("span", { class: "clipped name" }, name),
    html(
      "span",
      { class: "beside muted" },
      html("span", { class: "clipped" }, detail),
      html("span", { class: "clipped place" }, place),
    ),
  );
}

function siteState(site: Site, of: string): Partial<State> {
  const source = site.file && !isExported;
  return {
    page: "timeline",
    of,
    search: site.function,
    ...(source && { panel: "source", file: site.file, line: site.line }),
  };
}

// `view` is what else the timeline needs to show the same figures.
export function rankingCard(
  title: string,
  ranking: Ranking | null,
  unit: Unit,
  of: string,
  view: Partial<State> = {},
): Card {
  const rows = ranking?.sites.slice(0, ROWS).map((site) => {
    const label = of === "disk" ? baseName(site.label) : site.label;
    const detail = [site.call, label, wakerText(site)].filter(Boolean).join(" · ");
    const texts = [site.function, detail, placeText(site)];
    const bar = meter(site.value, ranking.value);
    return row({ ...siteState(site, of), ...view }, formatQuantity(site.value, unit), bar, texts);
  });
  return card(title, { page: "timeline", of, ...view }, rows ?? []);
}

function findingRow(finding: Finding): HTMLElement {
  const cost = (finding.estimated ? "~" : "") + formatQuantity(finding.cost_ns, "nanoseconds");
  const title = finding.estimated ? "Estimated from counts, samples and GC pauses" : "Measured";
  return html(
    "a",
    { class: "finding", href: fragmentOf(siteState(finding, finding.of)) },
    html("span", { class: "number", title }, cost),
    html("span", { class: "tag" }, finding.kind),
    html("code", { class: "clipped" }, placeText(finding) || finding.function),
    html("span", {}, finding.sentence),
  );
}

// Compilation would fill the list of any short run.
export function runtimeCard({ runtime }: Report): Card {
  const findings = (runtime?.findings ?? []).filter(
    (finding, index, all) =>
      all.slice(0, index).filter(({ kind }) => kind === finding.kind).length < 3,
  );
  const rows = findings.slice(0, ROWS + 2).map(findingRow);
  const element = card(`What ${runtime?.name ?? "the runtime"} spent, by line`, undefined, rows);
  element?.classList.add("wide");
  return element;
}

export function unitsCard(adjective: string, units: UnitRow[], sort: State["sort"]): Card {
  const kind = units.at(0)?.kind;
  const ranked = units.filter((unit) => unit.kind === kind).slice(0, ROWS);
  if (ranked.length < 2) return undefined;
  const isMemory = sort === "memory";
  const valueOf = (unit: UnitRow) => (isMemory ? unit[`peak_${rankedMeasure(unit)}`] : unit.time_ns);
  if (!valueOf(ranked[0])) return undefined;
  const rows = ranked.map((unit) =>
    row(
      isExported ? undefined : unitState(unit, isMemory ? "peak" : undefined),
      formatQuantity(valueOf(unit), isMemory ? "bytes" : "nanoseconds"),
      meter(valueOf(unit), valueOf(ranked[0])),
      [unit.name, "", unit.trigger ? placeText(unit.trigger) : ""],
    ),
  );
  const title = `${adjective} ${kind === "process" ? "processes" : "compilations"}`;
  return card(title, isExported ? undefined : { page: "units", sort }, rows);
}

export function phasesCard(phases: Phase[]): Card {
  const longest = [...phases].sort((left, right) => right.time_ns - left.time_ns);
  const shown = new Set(longest.slice(0, PHASE_ROWS));
  const rows = phases
    .filter((phase) => shown.has(phase))
    .map(({ name, depth, count, time_ns, share }) =>
      row(
        { page: "timeline", of: "wall", search: name },
        formatQuantity(time_ns, "nanoseconds"),
        meter(share ?? 0, 1),
        ["\u2003".repeat(depth) + name, counted(count, "time")],
      ),
    );
  return card("Phases", { page: "timeline", of: "wall" }, rows);
}

function regionAdvice({ too_many_regions: excess }: Report): HTMLElement[] {
  if (!excess) return [];
  const text =
    `Unit ${excess.unit} created ${formatCount(excess.regions)} regions, mostly in ` +
    `${excess.scope}; the median is ${formatCount(excess.median)}.`;
  const href = fragmentOf({ page: "timeline", of: "regions", unit: excess.unit });
  return [html("a", { class: "note", ...(!isExported && { href }) }, text)];
}

export function notesCard(recording: Recording, report: Report): Card {
  const unnamed = report.unnamed.map(
    ({ module, debug_package, kind, share }) =>
      `${formatShare(share, 1)} of ${kind} is in ${baseName(module)}, which lacks names` +
      (debug_package ? `: install ${debug_package} and record again` : ""),
  );
  const unsampled = formatQuantity(report.unsampled_cpu_ns, "nanoseconds");
  if (report.unsampled_cpu_ns) unnamed.push(`the kernel counted ${unsampled} more CPU time`);
  const notes = [...new Set([...recording.caveats, ...report.notes, ...unnamed])];
  const rows = notes.map((note) => html("p", { class: "note" }, `${note}.`));
  const element = card("Worth knowing", undefined, [...regionAdvice(report), ...rows]);
  element?.classList.add("wide");
  return element;
}
