// The units of two recordings, side by side.
import { formatSides } from "../../shared/change";
import { html } from "../../shared/elements";
import { counted, formatCount, formatQuantity } from "../../shared/quantity";
import type { Unit, UnitChanges, UnitRow } from "../answers";
import { isExported } from "../api";
import type { Context } from "../context";
import { Loader } from "../loader";
import { rankedMeasure, unitState } from "../places";
import { changeCells } from "../profile/comparing";
import { fragmentOf } from "../state";
import { unitsToolbar } from "./units";

const MOST_ROWS = 500;
const HEADINGS = ["Name", "Peak memory", "Change", "", "Time", "Change", ""];

type Pair = UnitChanges["rows"][number];

function cells({ base, current }: Pair, field: (row: UnitRow) => number, unit: Unit) {
  const format = (value: number) => formatQuantity(value, unit);
  const [before, now] = [base, current].map((row) => (row ? field(row) : 0));
  const sides = html("span", { class: "number muted" }, formatSides(before, now, format));
  return [sides, ...changeCells(before, now, format)];
}

function pairRow(pair: Pair, of: string | undefined): HTMLElement[] {
  const unit = pair.current ?? pair.base;
  if (!unit) return [];
  const state = pair.current && !isExported && { ...unitState(unit, of), alone: !pair.base };
  const marks = [unit.kind === "process" ? "process" : "", unit.finished ? "" : "unfinished"];
  const name = html(
    "span",
    { class: "clipped", title: unit.name },
    ...marks.filter(Boolean).map((mark) => html("span", { class: "tag" }, mark)),
    html("span", { class: "name" }, unit.name),
  );
  return [
    html(
      "a",
      { class: "unit changed", ...(state && { href: fragmentOf(state) }) },
      name,
      ...cells(pair, (row) => row[`peak_${rankedMeasure(unit)}`], "bytes"),
      ...cells(pair, (row) => row.time_ns, "nanoseconds"),
    ),
  ];
}

export function makeUnitChanges(context: Context): HTMLElement {
  const { recording, store } = context;
  const count = html("span", { class: "muted" });
  const scroller = html("div", { class: "scroller" });
  const list = html("div", { class: "list" }, scroller);
  const hasMemory = recording.kinds.some(({ name }) => name === "peak");
  const loader = new Loader("unit_changes", list, ({ rows, row_count }, { sort, match }) => {
    const of = sort === "memory" && hasMemory ? "peak" : undefined;
    const part = rows.length < row_count ? `The ${formatCount(rows.length)} largest changes of ` : "";
    count.textContent = part + counted(row_count, "unit");
    scroller.replaceChildren(...rows.flatMap((pair) => pairRow(pair, of)));
    if (row_count) return undefined;
    return match ? `no unit has “${String(match)}” in its name or tags` : "there are no units";
  });
  store.watch(({ page, sort, match }) => {
    if (page === "units") loader.load({ sort, match, limit: MOST_ROWS });
  });
  const headings = HEADINGS.map((text, index) => html("span", { class: index ? "number" : "" }, text));
  return html(
    "div",
    { class: "units" },
    unitsToolbar(context, count),
    html("div", { class: "unit changed headings muted" }, ...headings),
    list,
  );
}
