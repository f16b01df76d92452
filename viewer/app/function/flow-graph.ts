// The control-flow graph's pane: what part of it is in view, and what the pointer does there.
import { html } from "../../shared/elements";
import { Canvas } from "../shell/canvas";
import { hideTooltip, showTooltip } from "../shell/overlays";
import type { Code } from "./code";
import type { Box } from "./flow-layout";
import { paintFlow } from "./flow-paint";
import { describeBlock, flowScene, type FlowScene } from "./flow-scene";

const MARGIN = 20;
const LARGEST_SCALE = 2;
const SMALLEST_FIRST_SCALE = 0.75; // a graph starts legible rather than whole
const CLICK_SLACK = 4;

export class FlowGraph {
  private readonly canvas = new Canvas("Control-flow graph", (pen, width, height) => {
    this.paint(pen, width, height);
  });
  readonly element = html("div", { class: "flow-graph", tabindex: 0 }, this.canvas.element);
  scene: FlowScene | undefined;
  private chosen: number | undefined;
  // The point of the graph that is in the middle of the pane.
  private x = 0;
  private y = 0;
  private scale = 1;

  constructor(choose: (block: number) => void) {
    this.followPointer(choose);
    this.element.addEventListener("wheel", this.onWheel, { passive: false });
  }

  // `focus` is a block to bring into view.
  show(code: Code, chosen: number | undefined, focus: number): void {
    if (code !== this.scene?.code) {
      this.scene = flowScene(code);
      this.fit(SMALLEST_FIRST_SCALE);
    }
    this.chosen = chosen;
    this.reveal(focus);
  }

  fit(smallestScale = 0): void {
    if (!this.scene) return;
    const { bounds } = this.scene;
    this.scale = Math.max(smallestScale, this.wholeScale(bounds));
    const halfWidth = this.element.clientWidth / 2 / this.scale;
    // The entry is at zero, and stays well in view.
    const leeway = this.scale > this.wholeScale(bounds) ? halfWidth / 2 : Infinity;
    this.x = Math.max(-leeway, Math.min(leeway, (bounds.left + bounds.right) / 2));
    this.y = this.topmostY;
    this.canvas.redraw();
  }

  // About a point, in pixels from the middle.
  zoom(factor: number, right = 0, down = 0): void {
    if (!this.scene) return;
    const smallest = Math.min(0.5, this.wholeScale(this.scene.bounds));
    this.pan(right, down);
    this.scale = Math.max(smallest, Math.min(LARGEST_SCALE, this.scale * factor));
    this.pan(-right, -down);
  }

  zoomTo(block: number): void {
    this.scale = 1;
    this.reveal(block, true);
  }

  private get topmostY(): number {
    return (this.scene?.bounds.top ?? 0) + (this.element.clientHeight / 2 - MARGIN) / this.scale;
  }

  private reveal(block: number, centres = false): void {
    const box = this.scene?.nodes.get(block)?.box;
    const { left, top, right, bottom } = this.viewBox();
    if (box && (centres || box.left < left || box.right > right))
      this.x = (box.left + box.right) / 2;
    if (box && (centres || box.top < top || box.bottom > bottom))
      this.y = Math.max(this.topmostY, (box.top + box.bottom) / 2);
    this.canvas.redraw();
  }

  private pan(right: number, down: number): void {
    this.x += right / this.scale;
    this.y += down / this.scale;
    this.canvas.redraw();
  }

  private wholeScale({ left, top, right, bottom }: Box): number {
    const room = (size: number) => Math.max(1, size - 2 * MARGIN);
    const { clientWidth, clientHeight } = this.element;
    return Math.min(1, room(clientWidth) / (right - left), room(clientHeight) / (bottom - top));
  }

  private viewBox(): Box {
    const across = this.element.clientWidth / 2 / this.scale;
    const down = this.element.clientHeight / 2 / this.scale;
    const { x, y } = this;
    return { left: x - across, right: x + across, top: y - down, bottom: y + down };
  }

  // Some of the graph's bounds always stay in view.
  private stayNear({ left, top, right, bottom }: Box): void {
    const view = this.viewBox();
    const margin = (3 * MARGIN) / this.scale;
    this.x += Math.max(0, left + margin - view.right) + Math.min(0, right - margin - view.left);
    this.y += Math.max(0, top + margin - view.bottom) + Math.min(0, bottom - margin - view.top);
  }

  private paint(pen: CanvasRenderingContext2D, width: number, height: number): void {
    if (!this.scene) return;
    this.stayNear(this.scene.bounds);
    const { x, y, scale, chosen } = this;
    pen.translate(Math.round(width / 2 - x * scale), Math.round(height / 2 - y * scale));
    pen.scale(scale, scale);
    paintFlow(pen, this.scene, { box: this.viewBox(), scale, chosen });
  }

  private fromMiddle({ clientX, clientY }: MouseEvent): [number, number] {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    return [clientX - left - width / 2, clientY - top - height / 2];
  }

  private blockUnder(event: MouseEvent): number | undefined {
    const [right, down] = this.fromMiddle(event);
    const [x, y] = [this.x + right / this.scale, this.y + down / this.scale];
    return [...(this.scene?.nodes.values() ?? [])].find(
      ({ box }) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom,
    )?.block;
  }

  private readonly onWheel = (event: WheelEvent): void => {
    const { deltaX, deltaY, ctrlKey, metaKey } = event;
    event.preventDefault();
    hideTooltip();
    const step = Math.max(-30, Math.min(30, deltaY));
    if (ctrlKey || metaKey) this.zoom(Math.exp(-step / 100), ...this.fromMiddle(event));
    else this.pan(deltaX, deltaY);
  };

  private followPointer(choose: (block: number) => void): void {
    const { element } = this;
    let last = { clientX: 0, clientY: 0 };
    let travel = 0;
    element.addEventListener("pointerdown", (event) => {
      if (!event.button) element.setPointerCapture(event.pointerId);
      [last, travel] = [event, 0];
    });
    element.addEventListener("pointermove", (event) => {
      const isDragging = element.hasPointerCapture(event.pointerId);
      const block = isDragging ? undefined : this.blockUnder(event);
      element.classList.toggle("over-block", block !== undefined);
      if (block === undefined || !this.scene) hideTooltip();
      else showTooltip(event, ...describeBlock(this.scene.code, block));
      if (!isDragging) return;
      travel += Math.hypot(last.clientX - event.clientX, last.clientY - event.clientY);
      this.pan(last.clientX - event.clientX, last.clientY - event.clientY);
      last = event;
    });
    element.addEventListener("pointerleave", hideTooltip);
    element.addEventListener("click", (event) => {
      const block = travel > CLICK_SLACK ? undefined : this.blockUnder(event);
      if (block !== undefined) choose(block);
    });
    element.addEventListener("dblclick", (event) => {
      const block = this.blockUnder(event);
      if (block !== undefined) this.zoomTo(block);
    });
  }
}
