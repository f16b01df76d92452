// A function's source and instructions, with jumps as arrows. Only the rows near the view exist.
import { html, setAttributes, svg } from "../../shared/elements";
import { ROW_HEIGHT, rowsNearView } from "../profile/listing-view";
import { HOT, type Code } from "./code";
import { rowElement } from "./code-row-view";
import { codeRows, LANE_COUNT, type Arrow, type CodeRows } from "./code-rows";

const LANE_WIDTH = 7;
const ARROWS_WIDTH = (LANE_COUNT + 2) * LANE_WIDTH;

// Rows are counted from the first that exists, and there are `count`.
function arrowPath(from: number, to: number, lane: number, count: number): string {
  const y = (row: number) => (Math.max(-1, Math.min(count, row)) + 0.5) * ROW_HEIGHT;
  const x = ARROWS_WIDTH - (lane + 1.75) * LANE_WIDTH;
  const bend = to > from ? 3 : -3;
  const turns = `q-3 0-3 ${bend}V${y(to) - bend}q0 ${bend} 3 ${bend}`;
  return `M${ARROWS_WIDTH} ${y(from)}H${x + 3}${turns}H${ARROWS_WIDTH}m-4-3l4 3-4 3`;
}

// Only says whether the jump goes up or down.
function stubPath(from: number, to: number): string {
  const sign = to > from ? 1 : -1;
  const head = `m-2 ${-2 * sign}l2 ${2 * sign}l2 ${-2 * sign}`;
  return `M${ARROWS_WIDTH} ${(from + 0.5) * ROW_HEIGHT}h-6v${6 * sign}${head}`;
}

export class CodeListing {
  private readonly head = html("div", { class: "listing-head muted" });
  private readonly window = html("div", { class: "code-rows code", role: "listbox" });
  private readonly extent = html("div", {}, this.window);
  readonly element = html("div", { class: "listing" }, this.head, this.extent);
  private readonly arrows = svg("svg", { class: "arrows", "aria-hidden": "true" });
  private elements: HTMLElement[] = [];
  private shown: (CodeRows & { code: Code }) | undefined;
  private chosen: number | undefined;
  private firstRow: number | undefined;

  constructor() {
    this.element.tabIndex = 0;
    this.window.setAttribute("aria-label", "Instructions");
    this.window.style.setProperty("--arrows", `${ARROWS_WIDTH}px`);
    this.element.addEventListener("scroll", () => {
      this.fill();
    });
  }

  // `focus` is an instruction to bring into view.
  show(code: Code, chosen: number | undefined, focus: number): void {
    if (code !== this.shown?.code) this.load(code);
    const y = (this.shown?.rowOf[focus] ?? 0) * ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.element;
    if (y < scrollTop || y > scrollTop + clientHeight - 3 * ROW_HEIGHT)
      this.element.scrollTop = y - Math.floor(clientHeight / ROW_HEIGHT / 3) * ROW_HEIGHT;
    this.chosen = chosen;
    this.fill();
    this.markChosen();
  }

  instructionUnder({ target }: MouseEvent): number | undefined {
    const row = target instanceof Element ? target.closest<HTMLElement>("[data-index]") : null;
    return row ? Number(row.dataset.index) : undefined;
  }

  private load(code: Code): void {
    const { is_counted, id, instructions } = code.answer;
    const isAnother = id !== this.shown?.code.answer.id;
    this.shown = { code, ...codeRows(code) };
    this.firstRow = undefined;
    this.window.replaceChildren();
    this.extent.style.height = `${this.shown.rows.length * ROW_HEIGHT}px`;
    const digits = instructions.reduce((most, { offset }) => Math.max(most, offset.length), 5);
    this.window.style.setProperty("--digits", String(digits));
    this.head.replaceChildren(
      html("span", { class: "cost" }, is_counted ? "Times run" : "Samples"),
      html("span", {}, "Source and instructions"),
    );
    if (isAnother) this.element.scrollTop = 0;
  }

  private drawArrows(code: Code, all: Arrow[], first: number, count: number): void {
    const block = this.chosen === undefined ? undefined : code.blockOf[this.chosen];
    const isChosen = ({ edge }: Arrow) => edge.from === block || edge.to === block;
    const isWhole = (arrow: Arrow) => arrow.lane < LANE_COUNT || isChosen(arrow);
    const paths = all
      .filter(({ from, to }) => Math.max(from, to) >= first && Math.min(from, to) < first + count)
      .filter((arrow) => isWhole(arrow) || Math.abs(arrow.from - first) < count)
      .sort((a, b) => Number(isChosen(a)) - Number(isChosen(b)) || a.edge.count - b.edge.count)
      .map((arrow) => {
        const { edge, from, to, lane } = arrow;
        const shape = isWhole(arrow) ? arrowPath : stubPath;
        const path = svg("path", { d: shape(from - first, to - first, lane, count) });
        path.classList.toggle("idle", code.neverRan(edge.count));
        path.classList.toggle("hot", code.heat("edge", edge.count) > HOT);
        path.classList.toggle("chosen", isChosen(arrow));
        return path;
      });
    setAttributes(this.arrows, { width: ARROWS_WIDTH + 2, height: count * ROW_HEIGHT });
    this.arrows.replaceChildren(...paths);
  }

  private fill(): void {
    const { first, count } = rowsNearView(this.element);
    if (!this.shown || first === this.firstRow) return;
    const { code, rows } = this.shown;
    this.firstRow = first;
    this.elements = rows
      .slice(first, first + count)
      .map((row, offset) => rowElement(code, row, rows[first + offset - 1]));
    this.window.style.translate = `0 ${first * ROW_HEIGHT}px`;
    this.window.replaceChildren(...this.elements, this.arrows);
    this.markChosen();
  }

  private markChosen(): void {
    if (!this.shown) return;
    const { code, rows, arrows } = this.shown;
    const { chosen = -1, firstRow = 0, elements } = this;
    elements.forEach((element, offset) => {
      const { type, index } = rows[firstRow + offset];
      element.classList.toggle("in-block", code.blockOf[index] === code.blockOf[chosen]);
      element.setAttribute("aria-selected", String(type === "instruction" && index === chosen));
    });
    this.drawArrows(code, arrows, firstRow, elements.length);
  }
}
