// What makes a drawing of a control-flow graph readable, on shapes made by hand and at random.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { PROJECT } from "./browser.js";

const source = join(PROJECT, "viewer/app/function/flow-layout.ts");
const bundle = execFileSync("esbuild", [source, "--bundle", "--format=esm"]);
const { layOut } = await import(`data:text/javascript;base64,${bundle.toString("base64")}`);

function draw(count, triples) {
  const links = triples.map(([from, to, weight]) => ({ from, to, weight }));
  const heights = Array.from({ length: count }, (_, node) => (node % 3 ? 55 : 25));
  return { links, ...layOut(heights, links) };
}

const overlap = (a, b) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

function stretches(route) {
  return route.slice(1).map(([x, y], index) => {
    const [lastX, lastY] = route[index];
    assert.ok(x === lastX || y === lastY, "a stretch is level or upright");
    const [left, right] = [Math.min(x, lastX), Math.max(x, lastX)];
    return { left, right, top: Math.min(y, lastY), bottom: Math.max(y, lastY) };
  });
}

function checkReadable({ links, boxes, routes }) {
  boxes.forEach((box, node) => {
    assert.ok(box.top >= boxes[0].top, "the entry is on top");
    assert.ok(!boxes.slice(node + 1).some((other) => overlap(box, other)), "no blocks overlap");
  });
  routes.forEach((route, index) => {
    const { from, to } = links[index];
    const isOn = ([x, y], box, side) => x > box.left && x < box.right && y === box[side];
    assert.ok(isOn(route[0], boxes[from], "bottom") && isOn(route.at(-1), boxes[to], "top"));
    for (const stretch of stretches(route))
      assert.ok(!boxes.some((box) => overlap(box, stretch)), "no edge runs through a block");
  });
}

test("keeps the hot path straight through a diamond, a loop and a jump table", () => {
  const cases = [5, 6, 7, 8].flatMap((node) => {
    const weight = node === 7 ? 900 : 10;
    return [[4, node, weight], [node, 9, weight]];
  });
  const diamond = [[0, 1, 1], [0, 2, 99], [1, 3, 1], [2, 3, 99]];
  const drawing = draw(11, [...diamond, [3, 4, 100], ...cases, [9, 4, 830], [9, 10, 100]]);
  checkReadable(drawing);
  const hot = [0, 2, 3, 4, 7, 9, 10].map((node) => drawing.boxes[node]);
  assert.equal(new Set(hot.map(({ left }) => left)).size, 1);
  assert.ok(hot.slice(1).every((box, index) => box.top > hot[index].bottom));
  assert.equal(new Set([5, 6, 7, 8].map((node) => drawing.boxes[node].top)).size, 1);
});

test("draws any graph readably, with loops into loops and blocks that nothing reaches", () => {
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  for (let round = 0; round < 300; round++) {
    const count = 1 + below(30);
    const link = () => [below(count), below(count), below(3) ** 8];
    checkReadable(draw(count, Array.from({ length: below(2 * count + 1) }, link)));
  }
});

test("stays narrow when 10,000 blocks in a row all lead to one exit", () => {
  const steps = Array.from({ length: 9999 }, (_, node) => [[node, node + 1, 5], [node, 10000, 1]]);
  const { bounds, boxes } = draw(10001, [...steps.flat(), [9999, 10000, 5]]);
  assert.ok(bounds.right - bounds.left < 2 * (boxes[0].right - boxes[0].left));
});
