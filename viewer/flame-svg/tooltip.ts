// The card that describes the box under the pointer.
import { html, setAttributes, svg } from "../shared/elements";
import { byId, visibleArea } from "./dom";
import type { Box } from "./layout";
import { formatCount, formatShare } from "../shared/quantity";
import { formatWeight, type Settings } from "./settings";
import { frameOf, type Tree } from "./tree";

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
      html("table", {}, this.weightRow("Total", box.total)),
    ];
  }

  private describeFrame(node: number): Element[] {
    const { name, file, line, module, type, fill } = frameOf(this.tree, node);
    const swatch = html("span", { class: "swatch" });
    swatch.style.background = fill;
    const place = file && line ? `${file}:${line}` : file;
    const figures = [
      this.weightRow("Total", this.tree.total[node]),
      this.weightRow("Self", this.tree.self[node]),
    ];
    const count = this.tree.count[node];
    const { countName } = this.settings;
    const counted = count === 1 ? countName.replace(/s$/, "") : countName;
    if (count) figures.push(row("Count", formatCount(count), counted));
    return [
      html("div", { class: name.length > LONG_NAME ? "name long" : "name" }, name),
      html("div", { class: "place" }, place),
      html("div", { class: "origin" }, swatch, [type, module].filter(Boolean).join(" · ")),
      html("table", {}, ...figures),
    ];
  }

  private weightRow(heading: string, weight: number): Element {
    const share = formatShare(weight, this.tree.total[0]);
    return row(heading, formatWeight(weight, this.settings), share);
  }
}

function row(heading: string, value: string, remark: string): Element {
  return html("tr", {}, html("th", {}, heading), html("td", {}, value), html("td", {}, remark));
}
