import { html } from "../../shared/elements";
import type { Context } from "../context";

export function makeProfile(context: Context): HTMLElement {
  return html("div", { class: "profile" }, context.recording.command);
}
