// Where the frames of a flame graph are, and how they look. Only the rows in view are drawn.
import { fitLabel } from "../../shared/label";
import { colour } from "../shell/theme";
import type { Frames, Matches } from "./frames";
import { changeColour, frameColour } from "./palette";

export const ROW_HEIGHT = 18;
const PADDING = 4;
const ROUNDING = 1e-9; // of pixels, where weights have fractions
const NARROWEST_DASHED = 4;

export interface Scene {
  frames: Frames;
  zoom: number;
  matches: Matches | undefined;
  chosenName: string | undefined;
  hovered: number | undefined;
  scroll: number;
}

interface Box {
  node: number;
  x: number;
  width: number;
}

// The frames of a row that are above, at or under the zoomed one.
export function boxesOf({ frames, zoom }: Scene, row: number, width: number): Box[] {
  const { start, value } = frames.tree;
  const scale = width / value[zoom];
  const boxes = [];
  for (const node of frames.rows[row] ?? []) {
    const x = Math.max(0, (start[node] - start[zoom]) * scale);
    const end = Math.min(width, (start[node] + value[node] - start[zoom]) * scale);
    if (end - x > ROUNDING) boxes.push({ node, x, width: end - x });
  }
  return boxes;
}

export function frameAt(scene: Scene, x: number, y: number, width: number): number | undefined {
  const boxes = boxesOf(scene, Math.floor((y + scene.scroll) / ROW_HEIGHT), width);
  return boxes.find((box) => x >= box.x && x < box.x + box.width)?.node;
}

function lookOf({ frames, zoom, matches }: Scene, node: number) {
  const { depth, name, type, changes } = frames.tree;
  if (node && matches?.texts[name[node]])
    return { fill: colour("frame-match"), ink: colour("frame-match-text"), isFaint: false };
  const isFaint = depth[node] < depth[zoom] || matches?.weights[node] === 0;
  const fill = changes
    ? changeColour(changes.level[node] / changes.same_level - 1)
    : frameColour(type[node], frames.name(node));
  return { fill, ink: colour(isFaint ? "muted" : "frame-text"), isFaint };
}

const snap = (position: number) => Math.round(position * devicePixelRatio) / devicePixelRatio;

class Painter {
  private readonly font = `11px ${colour("mono")}`;
  private readonly characterWidth: number;

  constructor(
    private readonly pen: CanvasRenderingContext2D,
    private readonly scene: Scene,
  ) {
    pen.font = this.font;
    this.characterWidth = pen.measureText("m").width;
  }

  paint({ node, x, width }: Box, y: number): void {
    const { pen, scene } = this;
    const { fill, ink, isFaint } = lookOf(scene, node);
    const left = snap(x);
    const drawn = Math.max(1 / devicePixelRatio, snap(x + width) - left - (width > 3 ? 1 : 0));
    pen.fillStyle = fill;
    pen.globalAlpha = isFaint ? 0.3 : 1;
    pen.fillRect(left, y, drawn, ROW_HEIGHT - 1);
    pen.globalAlpha = 1;
    this.markHiddenMatches(node, left, y, drawn);
    this.markGone(node, left, y, drawn);
    pen.fillStyle = ink;
    this.write(node, left, y, drawn);
    const isChosen = node > 0 && scene.frames.name(node) === scene.chosenName;
    if (!isChosen && node !== scene.hovered) return;
    pen.strokeStyle = colour("text");
    pen.strokeRect(left + 0.5, y + 0.5, drawn - 1, ROW_HEIGHT - 2);
  }

  private markGone(node: number, x: number, y: number, width: number): void {
    if (this.scene.frames.tree.changes?.value[node] !== 0 || width < NARROWEST_DASHED) return;
    const { pen } = this;
    pen.strokeStyle = colour("frame-text");
    pen.setLineDash([3, 2]);
    pen.strokeRect(x + 0.5, y + 0.5, width - 1, ROW_HEIGHT - 2);
    pen.setLineDash([]);
  }

  // A match may be far below, or too narrow to draw, so its callers are underlined by its share.
  private markHiddenMatches(node: number, x: number, y: number, width: number): void {
    const weight = this.scene.matches?.weights[node];
    if (!weight) return;
    const share = weight / this.scene.frames.tree.value[node];
    this.pen.fillStyle = colour("frame-match");
    this.pen.fillRect(x, y + ROW_HEIGHT - 3, Math.min(width, Math.max(2, width * share)), 2);
  }

  private write(node: number, x: number, y: number, width: number): void {
    const { frames } = this.scene;
    const room = width - 2 * PADDING;
    if (room < 3 * this.characterWidth) return;
    const columns = Math.floor(room / this.characterWidth);
    const text = fitLabel(frames.wholeLabel(node), frames.label(node), columns);
    this.pen.font = frames.tree.type[node] === "inlined" ? `italic ${this.font}` : this.font;
    this.pen.fillText(text, x + PADDING, y + ROW_HEIGHT / 2, room);
  }
}

export function paintFlame(
  pen: CanvasRenderingContext2D,
  scene: Scene,
  width: number,
  height: number,
): void {
  const painter = new Painter(pen, scene);
  const first = Math.floor(scene.scroll / ROW_HEIGHT);
  for (let row = first; row * ROW_HEIGHT < scene.scroll + height; row++) {
    const y = snap(row * ROW_HEIGHT - scene.scroll);
    for (const box of boxesOf(scene, row, width)) painter.paint(box, y);
  }
}
