// The colours of frames, whose variables are in profile.css. The type gives the colour and the name
// a shade of it, so that a function looks the same wherever it is.
import { html } from "../../shared/elements";
import type { FrameType } from "../answers";
import { colour } from "../shell/theme";

const SHADE_COUNT = 12;
const SHADE_STEP = 0.7; // percent of lightness

export const TYPE_NAMES: Record<FrameType, string> = {
  root: "everything",
  process: "process",
  native: "native",
  inlined: "inlined",
  jit: "JIT",
  kernel: "kernel",
  scope: "scope",
  marker: "marker",
  unnamed: "unnamed",
  label: "label",
};

function shadeOf(name: string): number {
  let hash = 0;
  for (let index = 0; index < Math.min(name.length, 80); index++)
    hash = (hash * 31 + name.charCodeAt(index)) % 1_000_003;
  return (hash % SHADE_COUNT) - SHADE_COUNT / 2;
}

export function frameColour(type: FrameType, name = ""): string {
  const [hue, saturation, lightness] = colour(`frame-${type}`).split(/\s+/).map(Number);
  const shade = name ? shadeOf(name) : 0;
  return `hsl(${hue + shade / 2} ${saturation}% ${lightness + shade * SHADE_STEP}%)`;
}

export function colourKey(types: FrameType[]): HTMLElement[] {
  const present = new Set(types);
  const listed = (Object.keys(TYPE_NAMES) as FrameType[]).filter(
    (type) => present.has(type) && type !== "root" && type !== "process",
  );
  return listed.map((type) => {
    const swatch = html("span", { class: "frame-swatch" });
    swatch.style.background = frameColour(type);
    return html(type === "inlined" ? "i" : "span", {}, swatch, TYPE_NAMES[type]);
  });
}
