// What the panels beside the flame graph have in common.
import { html } from "../../shared/elements";
import { formatShare } from "../../shared/quantity";
import { meter } from "../shell/controls";
import type { Question } from "./question";

export interface Panel {
  element: HTMLElement;
  load(question: Question): void; // only while it is shown
}

// A panel's content, or in its place a hint where there is nothing to ask for.
export class Hinted {
  readonly content = html("div", { class: "panel-content" });
  private readonly hint = html("p", { class: "panel-hint muted" });
  readonly element: HTMLElement;

  constructor(name: string) {
    this.element = html("div", { class: `panel ${name}` }, this.content, this.hint);
  }

  // Returns whether there is a hint.
  setHint(text: string): boolean {
    this.hint.textContent = text;
    this.hint.hidden = !text;
    this.content.hidden = text !== "";
    return text !== "";
  }
}

export function figure(text: string, look = ""): HTMLElement {
  return html("span", { class: `number ${look}` }, text);
}

export function shareCells(part: number, whole: number): HTMLElement[] {
  return [meter(part, whole), figure(whole ? formatShare(part, whole) : "", "share muted")];
}

export function clipped(text: string, look: string, whole = text): HTMLElement {
  return html("span", { class: `clipped ${look}`, title: whole }, text);
}

export function headings(...titles: [string, string][]): HTMLElement {
  const cells = titles.map(([title, look]) => html("span", { class: `clipped ${look}` }, title));
  return html("div", { class: "entry entry-head muted" }, ...cells);
}
