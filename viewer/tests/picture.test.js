import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { test } from "node:test";
import { draw, FIXTURE, texts, withGraph } from "./graph.js";
import { chain, COMPILER, crowd } from "./trees.js";

const withoutScript = (picture, action) => withGraph(picture, action, { script: false });

// Every rectangle of the graph, with the label that follows it.
function boxes(page) {
  return page.locator("#graph :not(.cut) > rect, #graph > rect").evaluateAll((rectangles) =>
    rectangles.map((rectangle) => {
      const { x, y, width } = rectangle.getBBox();
      const next = rectangle.nextElementSibling;
      const text = next?.tagName === "text" ? next : undefined;
      const overhang = text ? text.getBBox().x + text.getBBox().width - x - width : 0;
      return {
        x,
        y,
        width,
        overhang,
        fill: rectangle.getAttribute("fill"),
        label: text?.textContent,
      };
    }),
  );
}

const NAMES = [
  "void llvm::DenseMap<int, long>::grow(unsigned)",
  "a::b()::{lambda()#1}::operator()()",
  "WWWWWWWWWWWWWWWW関数",
];
const WIDENING = Array.from({ length: 24 }, (_, index) => [1, NAMES[index % 3], (index + 1) * 5e4]);

for (const direction of ["bottom-up", "top-down"]) {
  test(`labels fit, and the script redraws the static ${direction} picture as it was`, async () => {
    const picture = draw([...WIDENING, ...crowd(500), ...chain(70)], { direction, width: 2000 });
    const still = await withoutScript(picture, boxes);
    const redrawn = await withGraph(picture, boxes);
    assert.ok(still.filter((box) => box.label?.endsWith("…")).length > 5);
    assert.deepEqual(
      still.filter((box) => box.overhang > 0),
      [],
    );
    assert.equal(still[0].y < still[1].y, direction === "top-down");
    assert.equal(redrawn.length, still.length);
    still.forEach((box, index) => {
      const other = redrawn[index];
      assert.deepEqual([other.y, other.fill, other.label], [box.y, box.fill, box.label]);
      assert.ok(Math.abs(other.x - box.x) < 0.01 && Math.abs(other.width - box.width) < 0.01);
    });
  });
}

test("the legend has the types that are present, and a long note is whole", () => {
  const note = `${"Some events were lost. ".repeat(12)}Record again.`;
  return withoutScript(draw(COMPILER, { notes: [note] }), async (page) => {
    assert.deepEqual(await texts(page, ".legend"), ["native", "inlined", "kernel"]);
    const lines = await texts(page, ".note");
    assert.deepEqual([lines.length, lines.join("")], [2, note]);
  });
});

test("a name keeps its colour between graphs, which is warm for time and cool for memory", () => {
  const colour = (rows, unit) =>
    /fill="#(..)..(..)"\/><text[^>]*>emit</.exec(draw(rows, { unit }).toString()).slice(1);
  const [red, blue] = colour(COMPILER, "nanoseconds");
  assert.deepEqual(colour([[1, "emit", 1]], "nanoseconds"), [red, blue]);
  const [memoryRed, memoryBlue] = colour(COMPILER, "bytes");
  assert.ok(red > blue && memoryRed < memoryBlue);
});

test("a picture that leaves out rows says so", () =>
  withoutScript(draw(chain(2000)), async (page) => {
    assert.match(await page.textContent("#hint"), /60 of 2,002 rows/);
  }));

test("a thin spire earns the picture no extra rows", () =>
  withoutScript(draw([...chain(100), [1, "wide", 400e6]]), async (page) => {
    assert.match(await page.textContent("#hint"), /36 of 102 rows/);
  }));

test("an empty tree says that it is empty, and keeps its notes", () =>
  withoutScript(draw([], { unit: "bytes", notes: ["No heap."] }), async (page) => {
    assert.match(await page.textContent("#empty"), /no blocks/);
    assert.deepEqual(await texts(page, ".note, #graph, script"), ["No heap."]);
  }));

test("the same tree gives the same bytes", () => {
  assert.ok(draw(crowd(3000)).equals(draw(crowd(3000))));
});

test("a full disk is an error with its cause", () => {
  const full = openSync("/dev/full", "w");
  const options = { stdio: ["ignore", full, "pipe"] };
  const { status, stderr } = spawnSync(FIXTURE, ["bytes", "0", "top-down", "", ""], options);
  closeSync(full);
  assert.equal(status, 1);
  assert.match(stderr.toString(), /cannot write the flame graph: No space left/);
});
