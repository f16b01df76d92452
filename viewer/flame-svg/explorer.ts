// What is being looked at (the zoom, the search, how many rows) and the actions that change it.
import { formatSides } from "../shared/change";
import { visibleArea } from "./dom";
import type { Graph } from "./graph";
import { type Box, layOut, type Range, rangeOf } from "./layout";
import { formatCount, formatShare } from "../shared/quantity";
import { type Matches, search } from "./search";
import { formatWeight, type Settings } from "./settings";
import type { Toolbar } from "./toolbar";
import { sumOf, type Tree } from "./tree";

export class Explorer {
  private view: Range;
  private viewRow = 0;
  private allRows = false;
  private matches: Matches | undefined;
  private matchesVisited = 0;

  constructor(
    private readonly tree: Tree,
    private readonly settings: Settings,
    private readonly graph: Graph,
    private readonly toolbar: Toolbar,
  ) {
    this.view = rangeOf(tree, 0);
    this.draw();
  }

  activate(box: Box): void {
    if (box.kind === "fold") this.toggleRows();
    else this.zoom(box);
  }

  resetZoom(): void {
    this.zoom(rangeOf(this.tree, 0));
  }

  toggleRows(): void {
    this.allRows = !this.allRows;
    this.zoom(this.view);
  }

  search(query: string): void {
    this.matches = query ? search(this.tree, query) : undefined;
    this.matchesVisited = 0;
    this.toolbar.matched.textContent = this.matches ? this.summarise(this.matches) : "";
    this.draw();
  }

  // Heaviest first. This is also the quick way to a frame thousands of rows deep.
  zoomToNextMatch(): void {
    const { total } = this.tree;
    const nodes = this.matches?.outermost.slice().sort((one, other) => total[other] - total[one]);
    if (nodes?.length) this.zoom(rangeOf(this.tree, nodes[this.matchesVisited++ % nodes.length]));
  }

  private summarise(matches: Matches): string {
    const manner = matches.literal ? " (as plain text)" : "";
    if (!matches.outermost.length) return `No match${manner}`;
    const { changes } = this.tree;
    if (changes) {
      const base = sumOf(changes.baseTotal, matches.outermost);
      const format = (weight: number) => formatWeight(weight, this.settings);
      return formatSides(base, sumOf(changes.total, matches.outermost), format) + manner;
    }
    const weight = sumOf(this.tree.total, matches.outermost);
    const share = formatShare(weight, this.tree.total[0]);
    return `${share} of the total · ${formatWeight(weight, this.settings)}${manner}`;
  }

  private zoom(view: Range): void {
    this.view = view;
    this.draw();
    this.scrollToView();
  }

  private draw(): void {
    const { rowLimit } = this.settings;
    const layout = layOut(this.tree, this.view, this.allRows ? Infinity : rowLimit, this.settings);
    this.graph.draw(layout, this.matches);
    this.viewRow = layout.boxes.find((box) => box.first === this.view.first)?.row ?? 0;
    const { reset, rows } = this.toolbar;
    reset.hidden = this.view.first === 0;
    rows.hidden = layout.rowsNeeded <= rowLimit;
    rows.textContent = this.allRows ? "Fewer rows" : `All ${formatCount(layout.rowsNeeded)} rows`;
  }

  // Leaves most of the window to the side where the callees are.
  private scrollToView(): void {
    const { topDown, toolbarHeight, rowHeight } = this.settings;
    const y = this.graph.rowTop(this.viewRow);
    const area = visibleArea();
    if (y >= area.top + toolbarHeight && y + rowHeight <= area.bottom) return;
    window.scrollBy(0, area.originY + y - window.innerHeight * (topDown ? 0.2 : 0.8));
  }
}
