// The units of two recordings, side by side.
import { formatSides } from "../../shared/change";
import { html } from "../../shared/elements";
import { counted, formatCount, formatQuantity } from "../../shared/quantity";
import type { Unit, UnitPair } from "../answers";
import { isExported } from "../api";
import type { Context } from "../context";
import { Loader } from "../loader";
import { unitState } from "../places";
import { changeCells, isNormalized, normalizeButton } from "../profile/comparing";
import { caveatList } from "../profile/summary";
import { fragmentOf, type State } from "../state";
import { measureSwitch } from "../timeline/memory";
import { unitsToolbar } from "./units";

const MOST_ROWS = 500;
const HEADINGS = ["Name", "Peak memory", "Change", "", "Time", "Change", ""];

function cells([base, current]: [number, number], unit: Unit): HTMLElement[] {
  const format = (value: number) => formatQuantity(value, unit);
  const sides = html("span", { class: "number muted" }, formatSides(base, current, format));
  return [sides, ...changeCells(base, current, format)];
}

function pairRow({ unit, is_new, is_gone, peaks, times }: UnitPair, view: State): HTMLElement {
  const { of, scale, measure } = view;
  const state =
    !is_gone && !isExported && { ...unitState(unit, of), measure, scale, alone: is_new };
  const marks = [unit.kind === "process" ? "process" : "", unit.finished ? "" : "unfinished"];
  const name = html(
    "span",
    { class: "clipped", title: unit.name },
    ...marks.filter(Boolean).map((mark) => html("span", { class: "tag" }, mark)),
    html("span", { class: "name" }, unit.name),
  );
  const look = { class: "unit changed", ...(state && { href: fragmentOf(state) }) };
  return html("a", look, name, ...cells(peaks, "bytes"), ...cells(times, "nanoseconds"));
}

export function makeUnitChanges(context: Context): HTMLElement {
  const { recording, store } = context;
  const count = html("span", { class: "muted" });
  const caveats = html("div", {});
  const scroller = html("div", { class: "scroller" });
  const list = html("div", { class: "list" }, scroller);
  const hasMemory = recording.kinds.some(({ name }) => name === "peak");
  const loader = new Loader("unit_changes", list, (changes, { sort, match }) => {
    const { rows, row_count } = changes;
    caveats.replaceChildren(...caveatList(changes.caveats));
    const of = sort === "memory" && hasMemory ? "peak" : undefined;
    const part = rows.length < row_count ? `The ${formatCount(rows.length)} largest changes of ` : "";
    count.textContent = part + counted(row_count, "unit");
    scroller.replaceChildren(...rows.map((pair) => pairRow(pair, { ...store.state, of })));
    if (row_count) return undefined;
    return match ? `no unit has “${String(match)}” in its name or tags` : "there are no units";
  });
  store.watch((state) => {
    const { page, sort, match, measure } = state;
    const normalize = isNormalized(recording, state);
    if (page === "units")
      loader.load({ sort, match, measure, limit: MOST_ROWS, diff: true, normalize });
  });
  const measures = isExported ? [] : [measureSwitch(store)];
  const headings = HEADINGS.map((text, index) => html("span", { class: index ? "number" : "" }, text));
  return html(
    "div",
    { class: "units" },
    unitsToolbar(context, ...measures, normalizeButton(context), count),
    caveats,
    html("div", { class: "unit changed headings muted" }, ...headings),
    list,
  );
}
