import { html } from "../../shared/elements";
import type { Context } from "../context";

export function makeTimeline(context: Context): HTMLElement {
  return html("div", { class: "timeline" }, context.recording.command);
}
