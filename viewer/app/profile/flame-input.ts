// What the pointer and the keys do in the flame graph.
import { formatChange, formatSides, type Verdict } from "../../shared/change";
import { formatQuantity, formatShare } from "../../shared/quantity";
import type { Changes, Tree, Unit } from "../answers";
import { isExported } from "../api";
import type { Context } from "../context";
import { baseName, placeText } from "../places";
import { hideTooltip, showTooltip } from "../shell/overlays";
import { editOnRightClick, type Place } from "./editor";
import type { FlameGraph } from "./flame-graph";
import { boxesOf, type Scene } from "./flame-paint";
import type { Frames } from "./frames";
import { TYPE_NAMES } from "./palette";
import { countText } from "./summary";

// Showing the source narrows the graph, which must not happen between the halves of a double click.
const CLICK_DELAY_MS = 220;
export const GROUP = "Flame graph";

// A label, such as a type, has the place of the frame that it belongs to.
function placeOf(frames: Frames, node: number): Place {
  const { type, file } = frames.frame(node);
  return frames.frame(type === "label" && !file ? frames.parent[node] : node);
}

function changeRows(changes: Changes, unit: Unit, node: number): [string, string][] {
  const format = (value: number) => formatQuantity(value, unit);
  const text = (base: number, current: number, verdict: Verdict) =>
    base || current
      ? `${formatSides(base, current, format)} · ${formatChange(base, current, format, verdict)}`
      : "";
  return [
    ["Total", text(changes.base_value[node], changes.value[node], changes.verdict[node])],
    ["Self", text(changes.base_self[node], changes.self[node], changes.self_verdict[node])],
  ];
}

function weightRows(tree: Tree, node: number): [string, string][] {
  const { value, self, counts, total, unit, counted, changes } = tree;
  if (changes) return changeRows(changes, unit, node);
  const weigh = (part: number) => `${formatQuantity(part, unit)} · ${formatShare(part, total)}`;
  const hasCount = counts[node] && unit !== "count";
  return [
    ["Total", weigh(value[node])],
    ["Self", self[node] ? weigh(self[node]) : ""],
    ["Count", hasCount ? countText(counts[node], counted) : ""],
  ];
}

function describe(frames: Frames, node: number): [string, string][] {
  const frame = frames.frame(node);
  const rows: [string, string][] = [
    ...weightRows(frames.tree, node),
    ["Source", placeText(frame)],
    ["Frame", [TYPE_NAMES[frame.type], baseName(frame.module)].filter(Boolean).join(" · ")],
  ];
  return rows.filter(([, text]) => text);
}

export class FlameInput {
  // A function can be in many places, and the state has only its name. This is the one last chosen.
  private cursorPath = "";
  private click: { path: string; gesture: string; timer: number } | undefined;

  constructor(
    private readonly context: Context,
    private readonly graph: FlameGraph,
  ) {
    this.followPointer();
    this.followClicks();
    this.addKeys();
  }

  private followPointer(): void {
    const { graph } = this;
    const leave = () => {
      graph.hover(undefined);
      hideTooltip();
    };
    graph.canvas.addEventListener("pointermove", (event) => {
      const node = graph.frameUnder(event);
      graph.hover(node);
      if (node === undefined || !graph.scene) hideTooltip();
      else showTooltip(event, graph.scene.frames.name(node), describe(graph.scene.frames, node));
    });
    graph.canvas.addEventListener("pointerleave", leave);
    graph.element.addEventListener("wheel", leave, { passive: true });
    let shown = "";
    this.context.store.watch(({ page, zoom, panel }) => {
      const view = [page, zoom, panel].join();
      if (view !== shown && graph.scene?.hovered !== undefined) leave();
      shown = view;
    });
    editOnRightClick(this.context, graph.canvas, (event) => {
      const node = graph.frameUnder(event);
      return node && graph.scene ? placeOf(graph.scene.frames, node) : undefined;
    });
  }

  // The second half of a slow double click may land on the panel that the first half has widened.
  private followClicks(): void {
    const onPress = (event: MouseEvent) => {
      if (event.detail === 2 && this.click) event.preventDefault();
    };
    const onClick = (event: MouseEvent) => {
      this.endClick();
      if (event.detail < 2) this.click = undefined;
      if (this.click) {
        event.stopPropagation();
        this.context.store.set({ zoom: this.click.path }, this.click.gesture);
      } else if (event.target === this.graph.canvas) {
        this.beginClick(event);
      }
    };
    document.addEventListener("mousedown", onPress, { capture: true });
    document.addEventListener("click", onClick, { capture: true });
  }

  private beginClick(event: MouseEvent): void {
    const { scene, canvas } = this.graph;
    const node = this.graph.frameUnder(event);
    if (!scene || node === undefined) return;
    const gesture = `frame ${event.timeStamp}`;
    const path = scene.frames.pathTo(node);
    const isAncestor = scene.frames.tree.depth[node] < scene.frames.tree.depth[scene.zoom];
    const timer = setTimeout(() => {
      this.endClick();
      if (isAncestor) this.context.store.set({ zoom: path }, gesture);
      else this.choose(scene.frames, node, gesture);
    }, CLICK_DELAY_MS);
    this.click = { path, gesture, timer };
    canvas.setAttribute("aria-busy", "true");
  }

  private endClick(): void {
    clearTimeout(this.click?.timer);
    this.graph.canvas.removeAttribute("aria-busy");
  }

  private choose(frames: Frames, node: number, gesture: string): void {
    const { store } = this.context;
    if (!node) return;
    this.cursorPath = frames.pathTo(node);
    const { file, line } = placeOf(frames, node);
    const keepsPanel = isExported || store.state.panel === "neighbours";
    const panel = keepsPanel ? store.state.panel : "source";
    store.set({ function: frames.name(node), file, line: line || undefined, panel }, gesture);
  }

  private cursor({ frames, zoom, chosenName }: Scene): number {
    const { depth, start, value } = frames.tree;
    const isInView = (node: number) =>
      depth[node] >= depth[zoom] &&
      start[node] >= start[zoom] &&
      start[node] < start[zoom] + value[zoom];
    const isChosen = (node: number) => frames.name(node) === chosenName && isInView(node);
    const last = frames.follow(this.cursorPath);
    return isChosen(last) ? last : (frames.widest(frames.rows.flat().filter(isChosen)) ?? zoom);
  }

  private move(key: string): void {
    const { scene, element } = this.graph;
    if (!scene) return;
    const { frames } = scene;
    const node = this.cursor(scene);
    const row = boxesOf(scene, frames.tree.depth[node], 1).map((box) => box.node);
    const targets: Record<string, number | undefined> = {
      h: row[row.indexOf(node) - 1],
      l: row[row.indexOf(node) + 1],
      j: frames.widest(frames.children(node)),
      k: node === scene.zoom ? undefined : frames.parent[node],
    };
    const target = targets[key];
    element.focus();
    if (!target) return;
    this.choose(frames, target, "move among frames");
    this.graph.revealRow(frames.tree.depth[target]);
  }

  private zoomTo(nodeOf: (scene: Scene) => number): void {
    const { scene } = this.graph;
    if (scene) this.context.store.set({ zoom: scene.frames.pathTo(nodeOf(scene)) });
  }

  private addKeys(): void {
    const part = this.graph.element;
    // Elsewhere, Enter belongs to the button that has the focus.
    part.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.zoomTo((scene) => this.cursor(scene));
    });
    const move = (event: KeyboardEvent) => {
      this.move(event.key);
    };
    const zoomOut = ({ key }: KeyboardEvent) => {
      this.zoomTo(({ frames, zoom }) => (key === "u" ? frames.parent[zoom] : 0));
    };
    const served = [
      { keys: ["Click"], text: "Show a frame's source, or its callers" },
      { keys: ["Right-click"], text: "Open a frame, site or line in your editor" },
    ];
    const shortcuts = [
      ...(isExported ? [] : served),
      { keys: ["Double-click, Enter"], text: "Zoom to a frame" },
      { keys: ["u"], text: "Zoom out to the caller", run: zoomOut },
      { keys: ["Backspace"], text: "Zoom out to the root", run: zoomOut },
      { keys: ["h", "j", "k", "l"], text: "The frame to the left, below, above, right", run: move },
    ];
    this.context.shortcuts.add(...shortcuts.map((one) => ({ ...one, group: GROUP, part })));
  }
}
