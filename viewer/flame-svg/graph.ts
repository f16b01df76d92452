// Draws a layout in place of the static picture, and resizes the picture to hold it.
import { setAttributes, svg } from "../shared/elements";
import { fitLabel } from "../shared/label";
import { byId } from "./dom";
import type { Box, Layout } from "./layout";
import { formatCount } from "../shared/quantity";
import { containsMatch, type Matches } from "./search";
import type { Settings } from "./settings";
import { fillOf, frameOf, type Tree } from "./tree";

const CUT_HEIGHT = 3;
const LABEL_BASELINE = 12;

export class Graph {
  readonly element = byId("graph");
  private readonly boxes = new Map<Element, Box>();
  private rows = 0;

  constructor(
    private readonly tree: Tree,
    private readonly settings: Settings,
  ) {}

  draw(layout: Layout, matches: Matches | undefined): void {
    this.resize(layout.rows);
    this.boxes.clear();
    const content = document.createDocumentFragment();
    for (const box of layout.boxes) {
      const element = this.drawBox(box);
      if (matches) element.classList.add(this.matchClass(box, matches));
      this.boxes.set(element, box);
      content.append(element);
    }
    for (const box of layout.cut) {
      const element = this.drawCut(box);
      if (matches) {
        element.classList.add(
          this.matchClass({ ...box, kind: "run", first: box.first + 1 }, matches),
        );
      }
      content.append(element);
    }
    this.element.replaceChildren(content);
  }

  boxAt(event: Event): Box | undefined {
    const group = event.target instanceof Element ? event.target.closest("g") : null;
    return group ? this.boxes.get(group) : undefined;
  }

  rowTop(row: number): number {
    const { top, topDown, rowHeight } = this.settings;
    return top + (topDown ? row : this.rows - 1 - row) * rowHeight;
  }

  private resize(rows: number): void {
    const { left, top, width, rowHeight, footerHeight } = this.settings;
    const bottom = top + rows * rowHeight;
    const height = bottom + footerHeight;
    this.rows = rows;
    setAttributes(byId("flame"), { height, viewBox: `0 0 ${width + 2 * left} ${height}` });
    setAttributes(byId("footer"), { transform: `translate(0 ${bottom})` });
  }

  private matchClass(box: Box, matches: Matches): string {
    if (box.kind === "run") return containsMatch(this.tree, matches, box) ? "holds-match" : "other";
    return box.kind !== "fold" && matches.frames[this.tree.frame[box.first]] ? "match" : "other";
  }

  private rectangle(box: Box, y: number, height: number): SVGElement {
    // The gap between neighbours shrinks with them, so that thin frames keep their colour.
    const width = box.width - Math.min(1, box.width / 4);
    return svg("rect", { x: this.settings.left + box.x, y, width, height, rx: 1.5 });
  }

  private drawBox(box: Box): SVGElement {
    const { left, rowHeight, labelPadding, runFill, levelFills, narrowestDashed } = this.settings;
    const y = this.rowTop(box.row);
    const rectangle = this.rectangle(box, y, rowHeight - 1);
    const isFrame = box.kind === "frame" || box.kind === "ancestor";
    rectangle.setAttribute("fill", isFrame ? fillOf(this.tree, box.first, levelFills) : runFill);
    if (isFrame && this.tree.changes?.total[box.first] === 0 && box.width >= narrowestDashed)
      rectangle.classList.add("gone");
    const group = svg("g", { class: box.kind }, rectangle);
    const label = this.label(box);
    const x = left + box.x + labelPadding;
    if (label) group.append(svg("text", { x, y: y + LABEL_BASELINE }, label));
    return group;
  }

  private drawCut(box: Box): SVGElement {
    const { topDown, rowHeight } = this.settings;
    const y = this.rowTop(box.row) + (topDown ? rowHeight : -CUT_HEIGHT - 1);
    return svg("g", { class: "cut" }, this.rectangle(box, y, CUT_HEIGHT));
  }

  private label(box: Box): string {
    if (box.kind === "run") return "";
    if (box.kind === "fold") return `⋮ ${formatCount(box.members)} more frames`;
    const { labelPadding, characterWidth } = this.settings;
    const { name, label } = frameOf(this.tree, box.first);
    return fitLabel(name, label, Math.floor((box.width - 2 * labelPadding) / characterWidth));
  }
}
