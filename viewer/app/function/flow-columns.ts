// The second step of the layout: how far to the side each chain stands, and each lane, in which the
// links that skip rows or go back run. Links to one node share a lane, or an interpreter's loop
// would need hundreds.
//
// The entry's chain is the middle. What branches off a chain is stacked against the outline of all
// that has been placed, the lowest branch first, so that nested branches do not cross.
import type { Link, Ranking } from "./flow-ranks";

export const NODE_WIDTH = 168;
const LANE_WIDTH = 4;
const MARGIN = 7;

export interface Column {
  first: number; // its ranks
  last: number;
  width: number;
  weight: number;
  isLoop: boolean;
  isInner: boolean; // a loop's lane, or one that comes back to the chain that it leaves
  branches: Column[];
  x: number; // of its middle
}

export interface Columns {
  chains: Column[];
  lanes: (Column | undefined)[]; // of each link
}

function column(first: number, last: number, width: number): Column {
  return { first, last, width, weight: 0, isLoop: false, isInner: false, branches: [], x: 0 };
}

// A link can run in its target's column if no node of that is in the way.
function needsLane({ rank, chains, chainOf }: Ranking, { from, to }: Link): boolean {
  if (rank[to] === rank[from] + 1) return false;
  const chain = chains[chainOf[to]];
  if (rank[to] <= rank[from] || chain[0] === to) return true;
  return rank[chain[chain.indexOf(to) - 1]] > rank[from];
}

// A loop's lane is a branch of its head's chain, and any other of the chain where it begins.
function makeLanes(ranking: Ranking, links: Link[], chains: Column[]): Columns["lanes"] {
  const { rank, chainOf } = ranking;
  const shared = new Map<string, Column>();
  const lanes: Columns["lanes"] = links.map(() => undefined);
  const highestFirst = [...links.entries()].sort(([, a], [, b]) => rank[a.from] - rank[b.from]);
  for (const [index, link] of highestFirst) {
    if (!needsLane(ranking, link)) continue;
    const { from, to, weight } = link;
    const isLoop = rank[to] <= rank[from];
    const key = `${to} ${String(isLoop)}`;
    let lane = shared.get(key);
    if (!lane) {
      lane = column(isLoop ? rank[to] : rank[from] + 1, rank[to] - 1, LANE_WIDTH);
      lane.isLoop = isLoop;
      lane.isInner = isLoop || chainOf[from] === chainOf[to];
      shared.set(key, lane);
      chains[chainOf[isLoop ? to : from]].branches.push(lane);
    }
    if (isLoop) lane.last = rank[from];
    lane.weight += weight;
    lanes[index] = lane;
  }
  return lanes;
}

// A chain is a branch of one that starts higher, so no chain is its own ancestor.
function attachChains({ rank, chains: nodes, chainOf }: Ranking, links: Link[], chains: Column[]) {
  const parents = chains.map(() => 0);
  for (const { from, to, weight } of links) {
    const index = chainOf[to];
    if (nodes[index][0] !== to || rank[from] >= rank[to] || weight < chains[index].weight) continue;
    chains[index].weight = weight;
    parents[index] = chainOf[from];
  }
  chains.forEach((chain, index) => {
    if (index) chains[parents[index]].branches.push(chain);
  });
}

type Side = 1 | -1;

class Outline {
  // How far each rank is taken, on each side of the middle.
  private readonly taken: Record<Side, Float64Array>;

  constructor(rankCount: number) {
    this.taken = { 1: new Float64Array(rankCount), [-1]: new Float64Array(rankCount) };
  }

  reach({ first, last }: Column, side: Side): number {
    let most = 0;
    for (let rank = first; rank <= last; rank++) most = Math.max(most, this.taken[side][rank]);
    return most;
  }

  take({ first, last, x, width }: Column, side: Side): void {
    this.taken[side].fill(side * x + width / 2 + MARGIN, first, last + 1);
  }
}

function chooseSide(outline: Outline, branch: Column, parent: Column): Side {
  if (parent.x) return parent.x > 0 ? 1 : -1;
  if (branch.isLoop) return -1;
  const isRightCrowded = outline.reach(branch, 1) > outline.reach(branch, -1) + NODE_WIDTH / 2;
  return isRightCrowded ? -1 : 1;
}

// Inner lanes stay close to their chain, to be seen whole, though branches must then cross them.
function outermostFirst(a: Column, b: Column): number {
  const byType = Number(a.isInner) - Number(b.isInner);
  return byType || a.first - b.first || a.weight - b.weight || b.last - a.last;
}

function place(middle: Column, rankCount: number): void {
  const outline = new Outline(rankCount);
  const pending: [branch: Column, parent: Column][] = [];
  const postpone = (parent: Column) => {
    parent.branches.sort(outermostFirst);
    for (const branch of parent.branches) pending.push([branch, parent]);
  };
  for (const side of [1, -1] as const) outline.take({ ...middle, last: rankCount - 1 }, side);
  postpone(middle);
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [branch, parent] = next;
    const side = chooseSide(outline, branch, parent);
    const nearest = outline.reach(branch, side) + MARGIN + branch.width / 2;
    branch.x = side * Math.max(nearest, Math.abs(parent.x));
    outline.take(branch, side);
    postpone(branch);
  }
}

export function placeColumns(ranking: Ranking, links: Link[], rankCount: number): Columns {
  const { rank } = ranking;
  const chains = ranking.chains.map((nodes) =>
    column(rank[nodes[0]], rank[nodes[nodes.length - 1]], NODE_WIDTH),
  );
  attachChains(ranking, links, chains);
  const lanes = makeLanes(ranking, links, chains);
  place(chains[0], rankCount);
  return { chains, lanes };
}
