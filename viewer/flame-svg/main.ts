// Makes the static flame graph interactive. If that fails, the static picture stays.
import { byId } from "./dom";
import { Explorer } from "./explorer";
import { Graph } from "./graph";
import { readSettings } from "./settings";
import { Toolbar } from "./toolbar";
import { Tooltip } from "./tooltip";
import { readTree } from "./tree";

function listenToPointer(explorer: Explorer, graph: Graph, tooltip: Tooltip): void {
  window.addEventListener("mousemove", (event) => {
    const box = graph.boxAt(event);
    if (box) tooltip.show(box, event);
    else tooltip.hide();
  });
  graph.element.addEventListener("mouseleave", () => {
    tooltip.hide();
  });
  graph.element.addEventListener("click", (event) => {
    const box = graph.boxAt(event);
    tooltip.hide();
    if (box) explorer.activate(box);
  });
}

function listenToToolbar(explorer: Explorer, { search, reset, rows }: Toolbar): void {
  search.addEventListener("input", () => {
    explorer.search(search.value);
  });
  reset.addEventListener("click", () => {
    explorer.resetZoom();
  });
  rows.addEventListener("click", () => {
    explorer.toggleRows();
  });
}

function listenToKeys(explorer: Explorer, { search }: Toolbar, tooltip: Tooltip): void {
  window.addEventListener("keydown", (event) => {
    const typing = event.target === search;
    tooltip.hide();
    if ((event.key === "/" && !typing) || (event.key === "f" && (event.ctrlKey || event.metaKey))) {
      event.preventDefault();
      search.focus();
      search.select();
    } else if (event.key === "Enter" && typing) {
      explorer.zoomToNextMatch();
    } else if (event.key === "Escape" && (typing || search.value)) {
      search.value = "";
      search.blur();
      explorer.search("");
    } else if (event.key === "Escape") {
      explorer.resetZoom();
    }
  });
}

async function start(): Promise<void> {
  const settings = readSettings(byId("graph"));
  const tree = await readTree(byId("tree").textContent ?? "", settings.levelFills.length > 0);
  const graph = new Graph(tree, settings);
  const toolbar = new Toolbar(settings);
  const tooltip = new Tooltip(tree, settings);
  const explorer = new Explorer(tree, settings, graph, toolbar);
  listenToPointer(explorer, graph, tooltip);
  listenToToolbar(explorer, toolbar);
  listenToKeys(explorer, toolbar, tooltip);
}

start().catch((error: unknown) => {
  byId("hint").textContent = `This graph cannot be zoomed or searched here. ${String(error)}`;
});
