// Lays out a control-flow graph from top to bottom, with the hot path straight. This last step
// routes the links: they turn only in the gaps between rows, which grow to give each turn a track.
import { NODE_WIDTH, placeColumns } from "./flow-columns";
import { rankGraph, type Link } from "./flow-ranks";

// From a node's middle, for links that turn. They differ so that no two run into each other.
const LEAVING_OFFSET = 54;
const ARRIVING_OFFSET = 30;
const ABOVE_TRACKS = 14;
const TRACK_HEIGHT = 8;
const BELOW_TRACKS = 14;

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export type Point = [x: number, y: number];

export interface Layout {
  boxes: Box[]; // of each node
  routes: Point[][]; // of each link: its ends and corners
  bounds: Box;
}

// A level stretch that links from one node, or to one, share.
interface Bus {
  left: number;
  right: number;
  isLeaving: boolean;
  y: number;
}

// The space above a row.
class Gap {
  private readonly buses = new Map<string, Bus>();

  join(key: string, isLeaving: boolean, start: number, end: number): Bus {
    const bus = this.buses.get(key) ?? { left: start, right: start, isLeaving, y: 0 };
    bus.left = Math.min(bus.left, start, end);
    bus.right = Math.max(bus.right, start, end);
    this.buses.set(key, bus);
    return bus;
  }

  // Returns where it ends.
  settle(top: number): number {
    const order = (a: Bus, b: Bus) =>
      Number(b.isLeaving) - Number(a.isLeaving) || a.right - a.left - (b.right - b.left);
    const buses = [...this.buses.values()].sort(order);
    let bottom = top + ABOVE_TRACKS;
    buses.forEach((bus, index) => {
      bus.y = top + ABOVE_TRACKS;
      for (const other of buses.slice(0, index))
        if (other.left <= bus.right && bus.left <= other.right)
          bus.y = Math.max(bus.y, other.y + TRACK_HEIGHT);
      bottom = Math.max(bottom, bus.y);
    });
    return bottom + BELOW_TRACKS;
  }
}

// A link runs down or up at each of `xs`, and changes from one to the next along a bus.
interface Plan {
  xs: number[];
  buses: Bus[];
}

function planLink(link: Link, x: number[], lane: number | undefined, below: Gap, above: Gap): Plan {
  const { from, to } = link;
  const start = x[from] + Math.sign((lane ?? x[to]) - x[from]) * LEAVING_OFFSET;
  const end = x[to] + Math.sign((lane ?? x[from]) - x[to]) * ARRIVING_OFFSET;
  if (lane === undefined && start === end) return { xs: [start], buses: [] };
  if (lane === undefined) {
    // A jump table's links share their start, and those from its cases their end.
    const isLeaving = Math.abs(x[to]) > Math.abs(x[from]);
    const key = isLeaving ? `from ${from} ${start}` : `to ${to} ${end}`;
    return { xs: [start, end], buses: [below.join(key, isLeaving, start, end)] };
  }
  const plan: Plan = { xs: [start], buses: [] };
  const turn = (gap: Gap, key: string, isLeaving: boolean, next: number) => {
    const last = plan.xs[plan.xs.length - 1];
    if (next === last) return;
    plan.buses.push(gap.join(key, isLeaving, last, next));
    plan.xs.push(next);
  };
  turn(below, `lane ${to} ${lane}`, true, lane);
  turn(above, `to ${to} ${end}`, false, end);
  return plan;
}

export function boundsOf(points: Point[]): Box {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const [x, y] of points) {
    box.left = Math.min(box.left, x);
    box.right = Math.max(box.right, x);
    box.top = Math.min(box.top, y);
    box.bottom = Math.max(box.bottom, y);
  }
  return box;
}

// Node 0 is the entry, and there must be one.
export function layOut(heights: number[], links: Link[]): Layout {
  const ranking = rankGraph(heights.length, links);
  const { rank, chainOf } = ranking;
  const rankCount = rank.reduce((most, one) => Math.max(most, one)) + 1;
  const { chains, lanes } = placeColumns(ranking, links, rankCount);
  const x = chainOf.map((chain) => chains[chain].x);
  const gaps = Array.from({ length: rankCount + 1 }, () => new Gap());
  const plans = links.map((link, index) =>
    planLink(link, x, lanes[index]?.x, gaps[rank[link.from] + 1], gaps[rank[link.to]]),
  );
  const rowHeights = gaps.map(() => 0);
  heights.forEach((height, node) => {
    rowHeights[rank[node]] = Math.max(rowHeights[rank[node]], height);
  });
  const tops: number[] = [];
  gaps.forEach((gap, row) => tops.push(gap.settle(row ? tops[row - 1] + rowHeights[row - 1] : 0)));
  const boxes = heights.map((height, node) => {
    const [left, top] = [x[node] - NODE_WIDTH / 2, tops[rank[node]]];
    return { left, top, right: left + NODE_WIDTH, bottom: top + height };
  });
  const routes = plans.map(({ xs, buses }, index): Point[] => [
    [xs[0], boxes[links[index].from].bottom],
    ...buses.flatMap(({ y }, turn): Point[] => [[xs[turn], y], [xs[turn + 1], y]]),
    [xs[xs.length - 1], boxes[links[index].to].top],
  ]);
  const corners = boxes.flatMap((box): Point[] => [[box.left, box.top], [box.right, box.bottom]]);
  return { boxes, routes, bounds: boundsOf([...corners, ...routes.flat()]) };
}
