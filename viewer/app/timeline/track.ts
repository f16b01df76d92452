// A row of the timeline: a name in the gutter, and a plot.
import { html } from "../../shared/elements";
import type { Context } from "../context";
import type { Axis } from "./axis";
import type { Pointer } from "./pointer";

// What each track is given.
export interface Stage extends Context {
  axis: Axis;
  pointer: Pointer;
}

export function trackRow(look: string, gutter: (Node | string)[], plot: HTMLElement): HTMLElement {
  return html("div", { class: `track ${look}` }, html("div", { class: "gutter" }, ...gutter), plot);
}

export function headingRow(title: string, ...content: (Node | string)[]): HTMLElement {
  return trackRow("heading", [html("h2", {}, title)], html("div", { class: "tools" }, ...content));
}

// A sample of how something is drawn, and its name.
export function keyEntry(look: string, name: string): HTMLElement {
  return html("span", { class: "key" }, html("i", { class: look }), name);
}
