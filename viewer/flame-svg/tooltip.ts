// The card that describes the box under the pointer.
import { formatChange, formatSides, VERDICTS } from "../shared/change";
import { html, setAttributes, svg } from "../shared/elements";
import { byId, visibleArea } from "./dom";
import type { Box } from "./layout";
import { formatCount, formatShare } from "../shared/quantity";
import { formatWeight, type Settings } from "./settings";
import { type Changes, fillOf, frameOf, sumOf, type Tree } from "./tree";

const WIDEST = 560;
const POINTER_DISTANCE = 14;
// Long names get smaller type, so that the figures below them stay in the window.
const LONG_NAME = 400;

export class Tooltip {
  private readonly card = html("div", { id: "tooltip", role: "tooltip" });
  private readonly holder = svg("foreignObject", { id: "tooltip-holder", height: 1 }, this.card);
  private shown: Box | undefined;

  constructor(
    private readonly tree: Tree,
    private readonly settings: Settings,
  ) {
    setAttributes(this.holder, { width: WIDEST });
    this.hide();
    byId("flame").append(this.holder);
  }

  hide(): void {
    this.holder.style.display = "none";
  }

  show(box: Box, pointer: MouseEvent): void {
    if (box !== this.shown) this.card.replaceChildren(...this.describe(box));
    this.shown = box;
    this.holder.style.display = "";
    const area = visibleArea();
    const { width, height } = this.card.getBoundingClientRect();
    const x = Math.min(pointer.clientX - area.originX + POINTER_DISTANCE, area.right - width - 8);
    const below = pointer.clientY - area.originY + POINTER_DISTANCE;
    const y = below + height <= area.bottom ? below : below - height - 2 * POINTER_DISTANCE;
    setAttributes(this.holder, { x: Math.max(x, area.left), y: Math.max(y, area.top), height });
  }

  private describe(box: Box): Element[] {
    if (box.kind === "frame" || box.kind === "ancestor") return this.describeFrame(box.first);
    const frames = `${formatCount(box.members)} ${box.members === 1 ? "frame" : "frames"}`;
    if (box.kind === "fold")
      return [html("div", {}, `${frames} left out. Click to show all rows.`)];
    return [
      html("div", {}, `${frames} too narrow to draw. Click to zoom in.`),
      this.runFigures(box),
    ];
  }

  private runFigures({ first, end, total }: Box): Element {
    const { changes } = this.tree;
    if (!changes) return html("table", {}, this.weightRow("Total", total));
    const members = [];
    for (let node = first; node < end; node = this.tree.end[node]) members.push(node);
    const base = sumOf(changes.baseTotal, members);
    const sides = formatSides(base, sumOf(changes.total, members), this.format);
    return html("table", {}, row("Total", sides, ""));
  }

  private describeFrame(node: number): Element[] {
    const { name, file, line, module, type } = frameOf(this.tree, node);
    const swatch = html("span", { class: "swatch" });
    swatch.style.background = fillOf(this.tree, node, this.settings.levelFills);
    const place = file && line ? `${file}:${line}` : file;
    const { changes } = this.tree;
    return [
      html("div", { class: name.length > LONG_NAME ? "name long" : "name" }, name),
      html("div", { class: "place" }, place),
      html("div", { class: "origin" }, swatch, [type, module].filter(Boolean).join(" · ")),
      changes ? this.changedFigures(changes, node) : this.figures(node),
    ];
  }

  private changedFigures(changes: Changes, node: number): Element {
    const changeRow = (heading: string, base: number, current: number, verdict: number) =>
      row(
        heading,
        formatSides(base, current, this.format),
        formatChange(base, current, this.format, VERDICTS[verdict]),
      );
    return html(
      "table",
      { class: "changes" },
      changeRow("Total", changes.baseTotal[node], changes.total[node], changes.ofTotal[node]),
      changeRow("Self", changes.baseSelf[node], changes.self[node], changes.ofSelf[node]),
    );
  }

  private figures(node: number): Element {
    const figures = [
      this.weightRow("Total", this.tree.total[node]),
      this.weightRow("Self", this.tree.self[node]),
    ];
    const count = this.tree.count[node];
    const { countName } = this.settings;
    const counted = count === 1 ? countName.replace(/s$/, "") : countName;
    const isTheTotal = this.settings.unit === "count" && count === this.tree.total[node];
    if (count && !isTheTotal) figures.push(row("Count", formatCount(count), counted));
    return html("table", {}, ...figures);
  }

  private readonly format = (weight: number) => formatWeight(weight, this.settings);

  private weightRow(heading: string, weight: number): Element {
    const share = formatShare(weight, this.tree.total[0]);
    return row(heading, this.format(weight), share);
  }
}

function row(heading: string, value: string, remark: string): Element {
  return html("tr", {}, html("th", {}, heading), html("td", {}, value), html("td", {}, remark));
}
