// Draws the part of a control-flow graph that is in view. Weight shows as the width of an edge and
// the bar of a block as well as in colour, and what never ran is dashed.
import { fitText } from "../shell/canvas";
import { colour } from "../shell/theme";
import { briefCount, HOT, type Code } from "./code";
import { boundsOf, type Box, type Point } from "./flow-layout";
import { LINE_HEIGHT, PADDING, type FlowNode, type FlowScene } from "./flow-scene";

type Pen = CanvasRenderingContext2D;
type Route = FlowScene["routes"][number];

const SMALLEST_LEGIBLE_SCALE = 0.4;
const CORNER = 6;

export interface View {
  box: Box; // in the graph's units
  scale: number;
  chosen: number | undefined; // a block
}

function overlap(a: Box, b: Box): boolean {
  return a.left <= b.right && b.left <= a.right && a.top <= b.bottom && b.top <= a.bottom;
}

function write(pen: Pen, text: string, [x, y]: Point, look: string, align: CanvasTextAlign) {
  pen.fillStyle = colour(look);
  pen.textAlign = align;
  pen.fillText(text, x, y);
}

// Dashing a line costs by its whole length, so what lies outside the view is cut short.
function traceRoute(pen: Pen, whole: Point[], { top, bottom }: Box, headLength: number): void {
  const points = whole.map(([x, y]): Point => [x, Math.max(top - 50, Math.min(bottom + 50, y))]);
  pen.beginPath();
  pen.moveTo(...points[0]);
  for (let index = 1; index + 1 < points.length; index++) {
    const [before, [x, y], after] = points.slice(index - 1, index + 2);
    const room = [before, after].map(([a, b]) => Math.hypot(a - x, b - y) / 2);
    pen.arcTo(x, y, ...after, Math.min(CORNER, ...room));
  }
  const [x, y] = points[points.length - 1];
  pen.lineTo(x, y - headLength + 1);
}

function paintRoute(pen: Pen, code: Code, { edge, points, isGuess }: Route, view: View): void {
  const heat = code.heat("edge", edge.count);
  const isIdle = isGuess || code.neverRan(edge.count);
  const isChosen = edge.from === view.chosen || edge.to === view.chosen;
  const look = isIdle ? "strong-line" : heat > HOT ? "hot-edge" : "muted";
  const width = 1 + 4 * Math.sqrt(heat);
  const head = 4.5 + width;
  pen.strokeStyle = pen.fillStyle = colour(isChosen ? "selection" : look);
  pen.lineWidth = Math.max(width, (0.5 + heat) / view.scale);
  pen.setLineDash(isIdle && view.scale >= SMALLEST_LEGIBLE_SCALE ? [4, 3] : []);
  traceRoute(pen, points, view.box, head);
  pen.stroke();
  const [x, y] = points[points.length - 1];
  pen.beginPath();
  pen.moveTo(x, y);
  pen.lineTo(x - head * 0.62, y - head);
  pen.lineTo(x + head * 0.62, y - head);
  pen.fill();
}

// The edges of a jump table start together, so theirs stand at the other end.
function paintShare(pen: Pen, code: Code, { edge, points, isGuess }: Route): void {
  if (!edge.count && !isGuess) return;
  const isCase = edge.type === "indirect";
  const [x, y] = points[isCase ? points.length - 1 : 0];
  const text = isGuess ? "?" : code.shareText(edge);
  write(pen, text, [x + 8, y + (isCase ? -6.5 : 7.5)], "muted", "left");
}

function paintBox(pen: Pen, code: Code, { block, box }: FlowNode, view: View): void {
  const { weight, callee_weight } = code.answer.blocks[block];
  const heat = code.heat("block", weight);
  const isHot = code.heat("block", weight + callee_weight) > HOT;
  const isIdle = code.neverRan(weight);
  const isChosen = block === view.chosen;
  const isLegible = view.scale >= SMALLEST_LEGIBLE_SCALE;
  const [width, height] = [box.right - box.left, box.bottom - box.top];
  const outline = new Path2D();
  outline.roundRect(box.left, box.top, width, height, 6);
  pen.fillStyle = colour(isIdle ? "raised" : isHot ? "accent-wash" : "surface");
  pen.fill(outline);
  if (weight) {
    pen.fillStyle = colour("hot-bar");
    pen.beginPath();
    const barHeight = isLegible ? LINE_HEIGHT + PADDING : height;
    const corners = [6, heat > 0.97 ? 6 : 0, 0, 0];
    pen.roundRect(box.left, box.top, Math.max(4, width * heat), barHeight, corners);
    pen.fill();
  }
  pen.strokeStyle = colour(isChosen ? "selection" : isHot ? "hot-edge" : "strong-line");
  pen.lineWidth = Math.max(1, 0.6 / view.scale) * (isChosen ? 3 : 1);
  pen.setLineDash(isIdle && isLegible && !isChosen ? [4, 3] : []);
  pen.stroke(outline);
}

function paintWords(pen: Pen, code: Code, { block, box, lines }: FlowNode): void {
  const { blocks, instructions, is_counted } = code.answer;
  const { weight, first } = blocks[block];
  const [left, right] = [box.left + 8, box.right - 8];
  const headingShift = lines.length ? -2 : 0.5;
  const y = (line: number) =>
    box.top + PADDING + (line + 0.5) * LINE_HEIGHT + (line ? 1 : headingShift);
  const isIdle = code.neverRan(weight);
  const figure = isIdle ? "never ran" : is_counted ? briefCount(weight) : code.weightText(weight);
  const name = block ? instructions[first].offset : "entry";
  pen.font = `${isIdle ? 400 : 600} 12px ${colour("sans")}`;
  write(pen, figure, [right, y(0)], isIdle ? "muted" : "text", "right");
  pen.font = `11px ${colour("mono")}`;
  write(pen, name, [left, y(0)], isIdle ? "muted" : "text", "left");
  lines.forEach((line, index) => {
    pen.font = `11px ${colour(index ? "sans" : "mono")}`;
    const shown = fitText(pen, line, right - left);
    write(pen, shown, [left, y(index + 1)], index ? "muted" : "text", "left");
  });
}

// Hundreds of edges may come into view along one lane, and the heaviest covers the others.
function routesInView(routes: Route[], view: Box): Route[] {
  const distinct = new Map<Route | string, Route>();
  for (const route of routes) {
    if (!overlap(boundsOf(route.points), view)) continue;
    const start = boundsOf(route.points.slice(0, 3));
    const side = start.bottom < view.top ? "above" : start.top > view.bottom ? "below" : "";
    distinct.set(side ? [side, route.edge.to, route.points.at(2)?.[0]].join() : route, route);
  }
  return [...distinct.values()].sort((a, b) => a.edge.count - b.edge.count);
}

export function paintFlow(pen: Pen, { code, nodes, routes }: FlowScene, view: View): void {
  const visibleRoutes = routesInView(routes, view.box);
  const visibleNodes = [...nodes.values()].filter(({ box }) => overlap(box, view.box));
  const isChosen = ({ edge }: Route) => edge.from === view.chosen || edge.to === view.chosen;
  const plain = visibleRoutes.filter((route) => !isChosen(route));
  for (const route of [...plain, ...routesInView(routes.filter(isChosen), view.box)])
    paintRoute(pen, code, route, view);
  for (const node of visibleNodes) paintBox(pen, code, node, view);
  if (view.scale < SMALLEST_LEGIBLE_SCALE) return;
  for (const node of visibleNodes) paintWords(pen, code, node);
  pen.font = `10px ${colour("sans")}`;
  for (const route of visibleRoutes) paintShare(pen, code, route);
}
