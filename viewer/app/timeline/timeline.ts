// The upper part of the timeline page: a ruler, and under it the tracks that share its axis.
import { html } from "../../shared/elements";
import { isExported } from "../api";
import type { Context } from "../context";
import { hasTimeline } from "../shell/pages";
import { makeActivity } from "./activity";
import { Axis } from "./axis";
import { Marks } from "./marks";
import { makeMemory } from "./memory";
import { followWheel, makeZoomButtons, navigationShortcuts } from "./navigation";
import { Pointer } from "./pointer";
import { makeRuler } from "./ruler";
import { trackRow } from "./track";

export function makeTimeline(context: Context): HTMLElement | undefined {
  const { recording, store, shortcuts } = context;
  if (!hasTimeline(recording)) return undefined;
  const scale = html("div", { class: "plot" });
  const axis = new Axis(store, recording.end, scale);
  const marks = new Marks(axis);
  const pointer = new Pointer(axis, marks);
  const stage = { ...context, axis, pointer };
  scale.append(makeRuler(axis), marks.moment);
  const ruler = trackRow("ruler", [makeZoomButtons(axis)], scale);
  const rows = [...makeMemory(stage), ...(isExported ? [] : [makeActivity(stage)])];
  const tracks = html("div", { class: "tracks" }, ...rows, marks.element);
  const part = html("section", { class: "timeline", "aria-label": "Timeline" }, ruler, tracks);
  followWheel(axis, part, ruler);
  const keys = navigationShortcuts(axis, () => marks.pointerX);
  if (!isExported) keys.push(...pointer.shortcuts());
  shortcuts.add(...keys.map((shortcut) => ({ ...shortcut, part })));
  return part;
}
