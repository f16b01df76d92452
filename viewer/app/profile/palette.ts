// The colours of frames, whose variables are in profile.css. The type gives the colour and the name
// a shade of it, so that a function looks the same wherever it is.
import { html } from "../../shared/elements";
import type { FrameType, Tree } from "../answers";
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

// `level` is from -1 to 1.
export function changeColour(level: number): string {
  if (!level) return colour("frame-same");
  const [hue, saturation, faint, strong] = colour(level > 0 ? "frame-grew" : "frame-shrank")
    .split(/\s+/)
    .map(Number);
  return `hsl(${hue} ${saturation}% ${faint + (strong - faint) * Math.abs(level)}%)`;
}

function swatch(fill: string, look = ""): HTMLElement {
  const element = html("span", { class: `frame-swatch ${look}` });
  element.style.background = fill;
  return element;
}

function changeKey(): HTMLElement[] {
  const levels = (sign: number) => [0.25, 0.6, 1].map((level) => swatch(changeColour(sign * level)));
  return [
    html("span", {}, ...levels(1), "grew"),
    html("span", {}, ...levels(-1), "shrank"),
    html("span", {}, swatch("none", "gone"), "gone"),
    html("span", {}, swatch(changeColour(0)), "no change, or noise"),
    html("span", {}, "Width: both profiles together"),
  ];
}

export function colourKey(tree: Tree): HTMLElement[] {
  if (tree.changes) return changeKey();
  const present = new Set(tree.type);
  const listed = (Object.keys(TYPE_NAMES) as FrameType[]).filter(
    (type) => present.has(type) && type !== "root" && type !== "process",
  );
  return listed.map((type) =>
    html(type === "inlined" ? "i" : "span", {}, swatch(frameColour(type)), TYPE_NAMES[type]),
  );
}
