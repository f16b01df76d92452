// The page of machine code: the functions that the recording has it for, and one of them.
import { html } from "../../shared/elements";
import { formatCount, formatShare } from "../../shared/quantity";
import { isExported, type Parameters } from "../api";
import type { Functions, StoredFunction } from "../code-answer";
import type { Context } from "../context";
import { Loader } from "../loader";
import { baseName } from "../places";
import { clipped } from "../profile/panel";
import { shortName } from "../profile/short-name";
import { searchField } from "../shell/controls";
import { filterOf } from "../state";
import { GROUP } from "./code-input";
import { CodeView } from "./code-view";

// More would make the page slow, and the filter finds the rest.
const MOST_LISTED = 500;
const ABSENCE = isExported
  ? "This function is left out of the exported page; wick view has it."
  : "The recording has no such function.";

const compact = (count: number) =>
  count.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 });

class FunctionsPage {
  private readonly list = html("nav", { class: "entries", "aria-label": "Functions" });
  readonly element = html("div", { class: "functions" });
  private readonly absence = html("p", { class: "panel-hint muted", hidden: "" }, ABSENCE);
  private readonly view: CodeView;
  private readonly loader: Loader<"functions">;
  private answer: Functions | undefined;
  private listed = new Map<StoredFunction, HTMLElement>();
  private listedMatch: string | undefined;

  constructor(private readonly context: Context) {
    const search = searchField(context.store, "name", "Filter functions");
    const side = html("div", { class: "function-list" }, html("div", { class: "toolbar" }, search));
    this.view = new CodeView(context);
    side.append(this.list);
    this.element.append(side, this.view.element, this.absence);
    this.loader = new Loader("functions", this.element, (answer) => {
      [this.answer, this.listedMatch] = [answer, undefined];
      this.show();
      return answer.rows.length ? undefined : "the recording has no machine code";
    });
    this.addKeys(search);
    context.store.watch(({ page }) => {
      if (page !== "functions") return;
      this.loader.load(this.filter);
      this.show();
    });
  }

  private get filter(): Parameters {
    return { ...filterOf(this.context.store.state), category: undefined, measure: undefined };
  }

  // A name stands for the hottest function that has it.
  private get current(): StoredFunction | undefined {
    const { code, function: name } = this.context.store.state;
    const rows = this.answer?.rows ?? [];
    if (code !== undefined) return rows.find(({ id }) => id === code);
    const isStored = name !== undefined && this.context.recording.functions.includes(name);
    return isStored ? rows.find((row) => row.name === name) : rows.at(0);
  }

  private addKeys(search: HTMLElement): void {
    const step = ({ key }: KeyboardEvent) => {
      const place = [...this.listed.keys()].findIndex((row) => row === this.current);
      [...this.listed.values()].at(Math.max(0, place + (key === "]" ? 1 : -1)))?.click();
    };
    const focus = () => {
      search.focus();
    };
    this.context.shortcuts.add(
      { group: GROUP, keys: ["[", "]"], text: "Change function", run: step, part: search },
      { group: GROUP, keys: ["/"], text: "Filter", run: focus, part: search },
    );
  }

  private row(row: StoredFunction, cpu: number): HTMLElement {
    const share = row.cpu ? formatShare(row.cpu, cpu) : "–";
    const figure = row.is_counted ? compact(row.executed) : share;
    const element = html(
      "button",
      { class: "entry", type: "button" },
      clipped(shortName(row.name), "name", `${row.name}\n${baseName(row.module)}`),
      html("span", { class: "number muted" }, figure),
    );
    element.addEventListener("click", () => {
      this.context.store.set({ code: row.id, at: undefined });
    });
    return element;
  }

  private fillList({ rows, row_count, cpu }: Functions, match: string): void {
    const matching = rows.filter(({ name }) => name.toLowerCase().includes(match));
    const shown = matching.slice(0, MOST_LISTED);
    this.listedMatch = match;
    this.listed = new Map(shown.map((row) => [row, this.row(row, cpu)]));
    const group = (isCounted: boolean, ...titles: string[]) => {
      const members = [...this.listed].filter(([row]) => row.is_counted === isCounted);
      const cells = titles.map((title) => html("span", {}, title));
      const head = html("div", { class: "entry entry-head muted" }, ...cells);
      return members.length ? [head, ...members.map(([, element]) => element)] : [];
    };
    const rest = rows.length < row_count ? "; wick view has all" : "";
    const part = `${formatCount(shown.length)} of ${formatCount(row_count)}${rest}`;
    this.list.replaceChildren(
      ...group(true, "Counted", "Instructions run"),
      ...group(false, "Sampled", "CPU time"),
      ...(shown.length < row_count ? [html("div", { class: "more muted" }, part)] : []),
    );
  }

  private show(): void {
    const { answer, current } = this;
    if (!answer) return;
    const match = this.context.store.state.name?.toLowerCase() ?? "";
    if (match !== this.listedMatch) this.fillList(answer, match);
    for (const [row, element] of this.listed) {
      if (row === current && element.ariaPressed !== "true")
        element.scrollIntoView({ block: "nearest" });
      element.ariaPressed = String(row === current);
    }
    this.view.element.hidden = !current;
    this.absence.hidden = current !== undefined;
    if (current) this.view.load(current, this.filter);
  }
}

export function makeFunctions(context: Context): HTMLElement {
  return new FunctionsPage(context).element;
}
