// Shows a listing. Only the rows near the view exist.
import { html } from "../../shared/elements";
import { formatQuantity, formatShare } from "../../shared/quantity";
import type { Unit } from "../answers";
import { kindTitle } from "./kinds";
import type { Column, Listing, Row } from "./listing";
import { highlight } from "./syntax";

export const ROW_HEIGHT = 18;
const CHUNK_ROWS = 40;
const LONGEST_LINE = 1000;

// A count can be wider than its column, and its tooltip has it whole.
function brief(value: number, unit: Unit): string {
  if (unit !== "count" || value < 1e7) return formatQuantity(value, unit);
  return value.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 });
}

function costCell(listing: Listing, { kind, field, most }: Column, row: Row): HTMLElement {
  const cell = html("span", { class: `cost ${field}`, "data-kind": kind });
  const cost = listing.cost(row.line, kind);
  if (row.note?.kind === kind && field === "own") cell.append(brief(row.note.value, row.note.unit));
  if (row.note || !cost?.[field]) return cell;
  const weigh = (value: number) =>
    `${formatQuantity(value, cost.unit)} (${formatShare(value, listing.source.totals[kind])})`;
  cell.title = `${kindTitle(kind)}\nHere: ${weigh(cost.own)}\nWith callees: ${weigh(cost.total)}`;
  cell.style.setProperty("--heat", `${Math.max(3, (100 * cost[field]) / most)}%`);
  cell.append(brief(cost[field], cost.unit));
  return cell;
}

function rowText(listing: Listing, { line, note }: Row): HTMLElement {
  const whole = listing.lines.at(line - 1) ?? "";
  const text = whole.length > LONGEST_LINE ? `${whole.slice(0, LONGEST_LINE)}…` : whole;
  if (!note) return html("span", { class: "text" }, ...highlight(text, listing.file));
  const indent = text.slice(0, text.length - text.trimStart().length);
  return html("span", { class: "text" }, indent, html("span", { title: note.text }, note.text));
}

function rowElement(listing: Listing, row: Row, chosen: number | undefined): HTMLElement {
  const cells = listing.columns.map((column) => costCell(listing, column, row));
  const number = html("span", { class: "line-number" }, row.note ? "" : String(row.line));
  const look = `${row.note ? "line-note" : "source-line"}${row.line === chosen ? " chosen" : ""}`;
  const gutter = html("span", { class: "gutter" }, ...cells, number);
  return html("div", { class: look, "data-line": row.line }, gutter, rowText(listing, row));
}

// The first changes only now and then as `scroller` scrolls.
export function rowsNearView(scroller: HTMLElement): { first: number; count: number } {
  const chunk = Math.floor(scroller.scrollTop / ROW_HEIGHT / CHUNK_ROWS);
  const count = 3 * CHUNK_ROWS + Math.ceil(Math.max(innerHeight, screen.height) / ROW_HEIGHT);
  return { first: Math.max(0, chunk - 1) * CHUNK_ROWS, count };
}

export class ListingView {
  private readonly head = html("div", { class: "listing-head muted" });
  private readonly window = html("div", { class: "listing-rows code" });
  private readonly extent = html("div", {}, this.window);
  readonly element = html("div", { class: "listing" }, this.head, this.extent);
  private shown: { listing: Listing; rows: Row[]; chosen: number | undefined } | undefined;
  private firstRow: number | undefined;

  constructor() {
    this.element.addEventListener("scroll", () => {
      this.fill();
    });
  }

  // A line that is in view stays where it is, though the notes above it may come and go.
  show(listing: Listing, chosen: number | undefined): void {
    const isSameFile = listing.file === this.shown?.listing.file;
    const staysPut = isSameFile && chosen === this.shown?.chosen;
    const { scrollTop, clientHeight } = this.element;
    const topLine = this.shown?.rows.at(Math.floor(scrollTop / ROW_HEIGHT))?.line;
    const anchor = (staysPut ? topLine : (chosen ?? listing.ranking().at(0))) ?? 1;
    const before = this.offsetOf(anchor) - scrollTop;
    const isInView = isSameFile && before >= 0 && before < clientHeight - 3 * ROW_HEIGHT;
    this.shown = { listing, rows: listing.rows(chosen), chosen };
    const titles = listing.columns.map(({ heading, title }) =>
      html("span", { class: "cost clipped", title }, heading),
    );
    this.head.replaceChildren(html("span", { class: "gutter" }, ...titles));
    this.extent.style.height = `${this.shown.rows.length * ROW_HEIGHT}px`;
    const third = Math.floor(clientHeight / ROW_HEIGHT / 3) * ROW_HEIGHT;
    this.firstRow = undefined;
    this.window.replaceChildren();
    this.element.scrollTop = this.offsetOf(anchor) - (staysPut || isInView ? before : third);
    this.fill();
  }

  lineUnder({ target }: MouseEvent): number | undefined {
    const row = target instanceof Element ? target.closest<HTMLElement>("[data-line]") : null;
    return row ? Number(row.dataset.line) : undefined;
  }

  private offsetOf(line: number): number {
    const rows = this.shown?.rows ?? [];
    const index = rows.findIndex((row) => row.line >= line);
    return (index < 0 ? rows.length : index) * ROW_HEIGHT;
  }

  private fill(): void {
    const { first, count } = rowsNearView(this.element);
    if (!this.shown || first === this.firstRow) return;
    const { listing, rows, chosen } = this.shown;
    const near = rows.slice(first, first + count);
    this.firstRow = first;
    this.window.style.translate = `0 ${first * ROW_HEIGHT}px`;
    this.window.replaceChildren(...near.map((row) => rowElement(listing, row, chosen)));
  }
}
