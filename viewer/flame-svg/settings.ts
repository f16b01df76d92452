// The measures and words that the static picture was drawn with, so that redrawing matches it.

import { formatQuantity } from "../shared/quantity";

export type Settings = ReturnType<typeof readSettings>;

export function formatWeight(weight: number, { unit, decimals, weightName }: Settings): string {
  const text = formatQuantity(weight / 10 ** decimals, unit);
  return unit === "count" && weightName ? `${text} ${weightName}` : text;
}

export function readSettings(graph: Element) {
  const text = (name: string) => graph.getAttribute(`data-${name}`) ?? "";
  const number = (name: string) => Number(text(name));
  return {
    left: number("left"),
    top: number("top"),
    width: number("width"),
    rows: number("rows"),
    rowLimit: number("row-limit"),
    rowHeight: number("row-height"),
    toolbarHeight: number("toolbar-height"),
    footerHeight: number("footer-height"),
    characterWidth: number("character-width"),
    labelPadding: number("label-padding"),
    narrowest: number("narrowest"),
    widestRun: number("widest-run"),
    narrowestDashed: number("narrowest-dashed"),
    // Only a differential graph has them.
    levelFills: text("level-fills").split(" ").filter(Boolean),
    topDown: text("direction") === "top-down",
    runFill: text("run-fill"),
    unit: text("unit"),
    decimals: number("decimals"),
    weightName: text("weight-name"),
    countName: text("count-name"),
  };
}
