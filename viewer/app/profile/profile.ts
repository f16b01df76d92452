// The lower part of the timeline's page: where the selection's time, memory or events come from.
import { html } from "../../shared/elements";
import type { Context } from "../context";
import { Flame } from "./flame";
import { Questioner } from "./question";
import { Side } from "./side";
import { Toolbar } from "./toolbar";

export function makeProfile(context: Context): HTMLElement {
  const element = html("div", { class: "profile" });
  // The flame graph calls this too, when the part first gets a size.
  const update = () => {
    if (context.store.state.page !== "timeline" || !element.clientWidth) return;
    const question = questioner.current();
    if (!question) return;
    flame.load(question);
    side.load(question);
  };
  const questioner = new Questioner(context, update);
  const flame: Flame = new Flame(context, update, (tree) => {
    toolbar.showFrames(tree.has_scope_frames);
  });
  const toolbar = new Toolbar(context, flame.matched);
  const side = new Side(context, (site) => flame.frameName(site));
  const body = html("div", { class: "profile-body" }, flame.element, side.divider, side.element);
  element.append(toolbar.element, body, questioner.element);
  context.store.watch(update);
  // The part is put in the page only after this returns.
  queueMicrotask(update);
  return element;
}
