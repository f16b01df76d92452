// The table by site, as `wick top` has it.
import { html } from "../../shared/elements";
import { formatCount, formatQuantity, formatShare } from "../../shared/quantity";
import type { Site, Sites, Unit } from "../answers";
import { isExported, queryString } from "../api";
import type { Context } from "../context";
import { Loader } from "../loader";
import { placeText, wakerText } from "../places";
import { button } from "../shell/controls";
import { changeCells } from "./comparing";
import { editOnRightClick } from "./editor";
import { clipped, figure, headings, shareCells, type Panel } from "./panel";
import type { Question } from "./question";
import { shortName } from "./short-name";
import { emptiness } from "./summary";

const FIRST_ROWS = 100;
// More would make the page slow, and `wick top` has them all.
const MOST_ROWS = 8100;
const VALUE_TITLES = { nanoseconds: "time", bytes: "size", count: "count" };

function latencyText({ count, time_ns, mean_ns, longest_ns = 0 }: Site, unit: Unit): string {
  const time = (value = 0) => formatQuantity(value, "nanoseconds");
  const parts = unit === "nanoseconds" || time_ns === undefined ? [] : [time(time_ns)];
  if (count && count > 1 && mean_ns) parts.push(`mean ${time(mean_ns)}`, `longest ${time(longest_ns)}`);
  return parts.join(", ");
}

function remarks({ types = 0, implicit, bytes, call }: Site, unit: Unit): string[] {
  const all = call ? [call] : [];
  if (types > 1) all.push(`${formatCount(types)} types`);
  if (types === 1) all.push("1 type: not inferred");
  if (implicit !== undefined) all.push(implicit ? "implicit" : "explicit");
  if (bytes && unit !== "bytes") all.push(formatQuantity(bytes, "bytes"));
  return all;
}

function details(site: Site, unit: Unit): HTMLElement[] {
  const { label, target, waker } = site;
  const latency = latencyText(site, unit);
  const tags = remarks(site, unit).map((text) => html("span", { class: "remark" }, text));
  const lines = label || tags.length ? [[clipped(label, "label code"), ...tags]] : [];
  if (target && target !== label) lines.push([clipped(`→ ${target}`, "target code")]);
  if (latency) lines.push([clipped(latency, "latency code")]);
  if (waker) {
    const share = waker.value < site.value ? ` (${formatShare(waker.value, site.value)})` : "";
    lines.push([clipped(wakerText(site) + share, "waker code", waker.function)]);
  }
  return lines.map((cells) => html("span", { class: "detail muted" }, ...cells));
}

function figures({ rows, changes, total, unit }: Sites, index: number): HTMLElement[] {
  const format = (weight: number) => formatQuantity(weight, unit);
  const { value, count } = rows[index];
  if (changes) {
    const { base_value, verdict } = changes[index];
    const sides = [figure(format(base_value), "muted"), figure(format(value))];
    return [...changeCells(base_value, value, format, verdict), ...sides];
  }
  const counted = figure(formatCount(count ?? 0), "count muted");
  return [...shareCells(value, total), figure(format(value), "value"), counted];
}

export class SitesPanel implements Panel {
  private readonly rows = html("div", { class: "entries" });
  readonly element = html("div", { class: "panel sites" }, this.rows);
  private readonly loader = new Loader("sites", this.element, (sites) => this.show(sites));
  private question: Question | undefined;
  private limit = FIRST_ROWS;

  constructor(
    private readonly context: Context,
    private readonly frameName: (site: Site) => string,
  ) {}

  load(question: Question): void {
    if (queryString(question.query) !== queryString(this.question?.query ?? {})) {
      this.limit = FIRST_ROWS;
      this.rows.scrollTop = 0;
    }
    this.question = question;
    this.loader.load({ ...question.query, ...question.comparing, limit: this.limit });
  }

  private show(sites: Sites): string | undefined {
    const isCount = sites.unit === "count";
    const hasCounts = !isCount && sites.count > 0;
    this.rows.classList.toggle("has-counts", hasCounts);
    this.rows.classList.toggle("has-changes", sites.base !== undefined);
    const titles: [string, string][] = sites.base
      ? ["change", "", "base", "now"].map((title) => [title, "number"])
      : [
          ["share", "over-share"],
          [isCount ? sites.counted : VALUE_TITLES[sites.unit], "number"],
          [sites.counted, "number count"],
        ];
    this.rows.replaceChildren(
      headings(...titles, [sites.has_scope_frames ? "scope" : "function", ""]),
      ...sites.rows.map((_, index) => this.row(sites, index)),
      ...this.footer(sites),
    );
    return sites.rows.length ? undefined : emptiness(sites);
  }

  private row(sites: Sites, index: number): HTMLElement {
    const site = sites.rows[index];
    const { unit, has_scope_frames } = sites;
    const name = has_scope_frames ? site.function : shortName(site.function);
    const row = html(
      isExported ? "div" : "button",
      { class: "entry site" },
      ...figures(sites, index),
      html(
        "span",
        { class: "named" },
        clipped(name, "name", site.function),
        clipped(placeText(site), "place muted", site.file),
      ),
      ...details(site, unit),
    );
    if (isExported) return row;
    // Its line is one of the base's source.
    if (sites.changes && !site.value) {
      row.addEventListener("click", () => {
        this.context.store.set({ search: site.function });
      });
      return row;
    }
    row.addEventListener("click", () => {
      const place = { file: site.file, line: site.line || undefined };
      this.context.store.set({ panel: "source", function: this.frameName(site), ...place });
    });
    editOnRightClick(this.context, row, () => site);
    return row;
  }

  private footer({ rows, row_count }: Sites): HTMLElement[] {
    if (rows.length >= row_count) return [];
    const more = button("Show more", "", () => {
      this.limit = Math.min(MOST_ROWS, this.limit * 3);
      if (this.question) this.load(this.question);
    });
    const text = `The largest ${formatCount(rows.length)} of ${formatCount(row_count)} sites`;
    more.hidden = isExported || rows.length >= MOST_ROWS;
    return [html("div", { class: "more muted" }, text, more)];
  }
}
