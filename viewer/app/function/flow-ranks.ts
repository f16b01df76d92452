// The first step of laying out a control-flow graph: which edges close loops, the row of each node,
// and the chains of nodes that stand in one column. Nothing recurses, since a function may have
// thousands of blocks in a row.

export interface Link {
  from: number;
  to: number;
  weight: number; // among equals, the earlier link is kept straight
}

export interface Ranking {
  rank: number[]; // of each node. Only a link that closes a loop does not lead to a higher one.
  chains: number[][]; // each from top to bottom. The first starts at node 0.
  chainOf: number[];
}

// Following the heaviest links first makes the loops those that the hot path runs round.
function reversePostorder(successors: number[][]): number[] {
  const visits = successors.map(() => -1);
  const order: number[] = [];
  successors.forEach((_, root) => {
    if (visits[root] >= 0) return;
    visits[root] = 0;
    for (const stack = [root]; stack.length; ) {
      const node = stack[stack.length - 1];
      const next = successors[node].at(visits[node]++);
      if (next === undefined) {
        order.push(node);
        stack.pop();
      } else if (visits[next] < 0) {
        visits[next] = 0;
        stack.push(next);
      }
    }
  });
  return order.reverse();
}

function rankNodes(count: number, links: Link[]): number[] {
  const successors = Array.from({ length: count }, (): number[] => []);
  // So the entry stays on top even if code that it does not reach leads to it.
  for (const { from, to } of links) if (to) successors[from].push(to);
  const rank = successors.map(() => 0);
  const isDone = successors.map(() => false);
  for (const node of reversePostorder(successors)) {
    isDone[node] = true;
    for (const next of successors[node])
      if (!isDone[next]) rank[next] = Math.max(rank[next], rank[node] + 1);
  }
  return rank;
}

// Joins nodes along the heaviest links first, as a compiler orders blocks by a profile.
function makeChains(rank: number[], links: Link[]): number[][] {
  const below = new Map<number, number>();
  const joined = new Set<number>();
  for (const { from, to } of links) {
    if (rank[to] <= rank[from] || below.has(from) || joined.has(to)) continue;
    below.set(from, to);
    joined.add(to);
  }
  const heads = [...rank.keys()].filter((node) => !joined.has(node));
  return heads.map((head) => {
    const chain = [head];
    for (let node = below.get(head); node !== undefined; node = below.get(node)) chain.push(node);
    return chain;
  });
}

export function rankGraph(count: number, links: Link[]): Ranking {
  const heaviestFirst = [...links].sort((left, right) => right.weight - left.weight);
  const rank = rankNodes(count, heaviestFirst);
  const chains = makeChains(rank, heaviestFirst);
  const chainOf = rank.map(() => 0);
  chains.forEach((chain, index) => {
    for (const node of chain) chainOf[node] = index;
  });
  return { rank, chains, chainOf };
}
