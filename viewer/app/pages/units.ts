// The table of compilations and processes. Only the rows in view are asked for and exist.
import { html } from "../../shared/elements";
import { counted, formatQuantity } from "../../shared/quantity";
import type { UnitRow, Units } from "../answers";
import { isExported } from "../api";
import type { Context } from "../context";
import { Loader } from "../loader";
import { placeText, rankedMeasure, unitState } from "../places";
import { choices, searchField } from "../shell/controls";
import { fragmentOf, type State } from "../state";

const ROW_HEIGHT = 28;
const PAGE_ROWS = 50;
// Browsers give up on taller elements, so a longer list scrolls by more than a row for each 28 pixels.
const MAX_HEIGHT = 8_000_000;

const HEADINGS = ["Name", "Tags", "Start", "Time", "CPU", "Requested", "Allocated", "Backing"];

function describeTags({ tags, trigger }: UnitRow): string {
  const shown = Object.entries(tags).filter(([key]) => !key.endsWith("precompile"));
  const texts = shown.map(([key, value]) => `${key}=${value.replace(/^\/.*\//, "")}`);
  return [...(trigger ? [`from ${placeText(trigger)}`] : []), ...texts].join(" · ");
}

function unitRow(unit: UnitRow, sort: State["sort"], of: string | undefined): HTMLElement {
  const ranked = sort === "time" ? "time_ns" : `peak_${rankedMeasure(unit)}`;
  const fields = ["start_ns", "time_ns", "cpu_ns"] as const;
  const peaks = ["peak_requested", "peak_allocated", "peak_backing"] as const;
  const numbers = [...fields, ...peaks].map((field) => {
    const text = formatQuantity(unit[field], field.endsWith("_ns") ? "nanoseconds" : "bytes");
    const look = field === ranked ? "number ranked" : "number muted";
    return html("span", { class: look }, unit[field] || field === "start_ns" ? text : "–");
  });
  const marks = [unit.kind === "process" ? "process" : "", unit.finished ? "" : "unfinished"];
  const tags = describeTags(unit);
  return html(
    "a",
    { class: "unit", href: fragmentOf(unitState(unit, of)) },
    html(
      "span",
      { class: "clipped", title: unit.name },
      ...marks.filter(Boolean).map((mark) => html("span", { class: "tag" }, mark)),
      html("span", { class: "name" }, unit.name),
    ),
    html("span", { class: "clipped muted", title: tags }, tags),
    ...numbers,
  );
}

class UnitList {
  readonly count = html("span", { class: "muted" });
  private readonly rows = html("div", { class: "rows" });
  private readonly extent = html("div", {}, this.rows);
  private readonly scroller = html("div", { class: "scroller" }, this.extent);
  readonly element = html("div", { class: "list" }, this.scroller);
  private readonly loader = new Loader("units", this.element, (units, { offset }) =>
    this.show(units, Number(offset)),
  );
  private rowCount = 0;
  private question = "";

  constructor(private readonly context: Context) {
    this.scroller.addEventListener("scroll", () => {
      this.load();
    });
    context.store.watch(() => {
      this.load();
    });
  }

  private get rowPitch(): number {
    return Math.min(ROW_HEIGHT, MAX_HEIGHT / this.rowCount);
  }

  private load(): void {
    const { page, sort, match } = this.context.store.state;
    if (page !== "units") return;
    const question = `${sort} ${match ?? ""}`;
    if (question !== this.question) this.scroller.scrollTop = 0;
    this.question = question;
    const first = Math.floor(this.scroller.scrollTop / this.rowPitch / PAGE_ROWS) * PAGE_ROWS;
    const limit = 3 * PAGE_ROWS + Math.ceil(innerHeight / ROW_HEIGHT);
    this.loader.load({ sort, match, offset: Math.max(0, first - PAGE_ROWS), limit });
  }

  private show({ rows, row_count }: Units, offset: number): string | undefined {
    const { sort, match } = this.context.store.state;
    const hasMemory = this.context.recording.kinds.some(({ name }) => name === "peak");
    const of = sort === "memory" && hasMemory ? "peak" : undefined;
    this.rowCount = row_count;
    this.count.textContent = counted(row_count, "unit");
    this.extent.style.height = `${row_count * this.rowPitch}px`;
    this.rows.style.translate = `0 ${offset * this.rowPitch}px`;
    this.rows.replaceChildren(...rows.map((unit) => unitRow(unit, sort, of)));
    if (row_count) return undefined;
    return match ? `no unit has “${match}” in its name or tags` : "the recording has no units";
  }
}

export function unitsToolbar({ store, shortcuts }: Context, ...rest: HTMLElement[]): HTMLElement {
  const search = searchField(store, "match", "Filter by name, or by tag as key=value");
  const order = (sort: State["sort"], label: string) => ({
    label,
    change: { sort },
    isOn: (state: State) => state.sort === sort,
  });
  const sorting = [order("memory", "By peak memory"), order("time", "By time")];
  const focus = () => {
    search.focus();
  };
  search.hidden = isExported;
  if (!isExported)
    shortcuts.add({ group: "Units", keys: ["/"], text: "Filter", run: focus, part: search });
  const orders = choices(store, "Order", "segments", sorting);
  return html("div", { class: "toolbar" }, orders, search, ...rest);
}

export function makeUnits(context: Context): HTMLElement {
  const list = new UnitList(context);
  const headings = HEADINGS.map((text, index) =>
    html("span", { class: index > 1 ? "number" : "" }, text),
  );
  return html(
    "div",
    { class: "units" },
    unitsToolbar(context, list.count),
    html("div", { class: "unit headings muted" }, ...headings),
    list.element,
  );
}
