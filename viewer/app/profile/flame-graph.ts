// The flame graph's canvas: a window, as tall as the part, on rows that scroll under it.
import { html } from "../../shared/elements";
import { Canvas } from "../shell/canvas";
import type { State } from "../state";
import { boxesOf, frameAt, paintFlame, ROW_HEIGHT, type Scene } from "./flame-paint";
import type { Frames, Matches } from "./frames";

const CALLERS_IN_VIEW = 3;

export class FlameGraph {
  readonly element = html("div", { class: "flame-rows", tabindex: 0 });
  readonly canvas: HTMLCanvasElement;
  scene: Scene | undefined;
  private readonly extent = html("div", {});
  private readonly surface: Canvas;
  private zoomPath = "";

  constructor(onResize: () => void) {
    const paint = (pen: CanvasRenderingContext2D, width: number, height: number) => {
      if (this.scene) paintFlame(pen, this.scene, width, height);
    };
    this.surface = new Canvas("Flame graph", paint, onResize);
    this.canvas = this.surface.element;
    this.element.append(this.canvas, this.extent);
    this.element.addEventListener("scroll", () => {
      this.followScroll();
    });
  }

  get width(): number {
    return this.canvas.clientWidth;
  }

  show(frames: Frames, matches: Matches | undefined, state: State): void {
    const zoom = frames.follow(state.zoom ?? "");
    const hovered = frames === this.scene?.frames ? this.scene.hovered : undefined;
    const scene = { frames, zoom, matches, chosenName: state.function, hovered, scroll: 0 };
    this.scene = scene;
    let rowCount = frames.rows.length;
    while (rowCount > 1 && !boxesOf(scene, rowCount - 1, 1).length) rowCount--;
    // The canvas comes first and is as tall as the view.
    this.extent.style.height = `max(0px, ${(rowCount + 1) * ROW_HEIGHT}px - 100%)`;
    const zoomPath = frames.pathTo(zoom);
    if (zoomPath !== this.zoomPath)
      this.element.scrollTop = (frames.tree.depth[zoom] - CALLERS_IN_VIEW) * ROW_HEIGHT;
    this.zoomPath = zoomPath;
    this.followScroll();
  }

  frameUnder(event: MouseEvent): number | undefined {
    const { left, top } = this.canvas.getBoundingClientRect();
    return this.scene && frameAt(this.scene, event.clientX - left, event.clientY - top, this.width);
  }

  hover(node: number | undefined): void {
    if (!this.scene || this.scene.hovered === node) return;
    this.scene.hovered = node;
    this.canvas.style.cursor = node === undefined ? "" : "pointer";
    this.surface.redraw();
  }

  revealRow(row: number): void {
    const { scrollTop, clientHeight } = this.element;
    const lowest = (row + 2) * ROW_HEIGHT - clientHeight;
    this.element.scrollTop = Math.min(Math.max(scrollTop, lowest), (row - 1) * ROW_HEIGHT);
  }

  private followScroll(): void {
    if (this.scene) this.scene.scroll = this.element.scrollTop;
    this.surface.redraw();
  }
}
