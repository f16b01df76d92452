import assert from "node:assert/strict";
import { test } from "node:test";
import { assertShare, draw, frame, searchFor, texts, withGraph } from "./graph.js";
import { chain, crowd } from "./trees.js";

test("frames too narrow to draw are searched exactly, and zooming reveals them", () =>
  withGraph(draw(crowd(20_000)), async (page) => {
    assert.deepEqual(await texts(page, ".frame"), ["all", "crowd"]);
    assert.equal(await searchFor(page, "rare"), "25.0% of the total · 5.00 ms");
    assert.equal(await searchFor(page, "^rare_0$"), "<0.1% of the total · 1.00 us");
    await page.click(".holds-match");
    await page.click(".match");
    await assertShare(frame(page, "rare_0"), 1);
  }));

test("300,000 nodes with long names make a moderate file, and none is lost", () => {
  let seed = 1;
  const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const rows = [];
  let total = 0;
  let matched = 0;
  for (let stack = 0; stack < 30_000; stack++) {
    const functions = Array.from({ length: 10 }, () => random(5000));
    const weight = 1 + random(1000);
    functions.forEach((number, index) => {
      const name = `clang::TreeTransform<Instantiator>::Transform${number}(clang::Expr*, bool)`;
      rows.push([index + 1, name, index === 9 ? weight : 0]);
    });
    total += weight;
    if (functions.some((number) => number >= 100 && number < 200)) matched += weight;
  }
  const picture = draw(rows);
  assert.ok(picture.length < 1.5e6, `${picture.length} bytes`);
  return withGraph(picture, async (page) => {
    const share = `${((100 * matched) / total).toFixed(1)}%`;
    const weight = `${(matched / 1e6).toFixed(2)} ms`;
    assert.equal(await searchFor(page, "Transform1\\d\\d\\("), `${share} of the total · ${weight}`);
  });
});

test("the end of a stack 50,000 deep is reached without a tall picture", () =>
  withGraph(draw(chain(50_000)), async (page) => {
    assert.equal(await page.locator(".cut").count(), 1);
    assert.equal(await searchFor(page, "leaf"), "75.0% of the total · 3.00 ms");
    await page.keyboard.press("Enter");
    await assertShare(frame(page, "leaf"), 1);
    assert.ok(Number(await page.getAttribute("#flame", "height")) < 1300);
    // Of the 50,002 rows, 59 are drawn beside the one that stands for the rest.
    assert.deepEqual(await texts(page, ".fold"), ["⋮ 49,943 more frames"]);
    assert.equal(await frame(page, "level_50000").count(), 1);
  }));

test("all rows can be shown, with the root and the toolbar still in the window", () =>
  withGraph(draw(chain(2000)), async (page) => {
    await page.getByText("All 2,002 rows").click();
    assert.equal(await page.locator(".frame").count(), 2003);
    await page.waitForFunction(
      () => document.getElementById("search").getBoundingClientRect().y >= 0,
    );
    for (const locator of [frame(page, "all"), page.locator("#search")]) {
      const { y } = await locator.boundingBox();
      assert.ok(y >= 0 && y < 800, `at ${y}`);
    }
  }));
