import assert from "node:assert/strict";
import { test } from "node:test";
import { assertShare, draw, frame, searchFor, texts, withGraph } from "./graph.js";
import { COMPILER } from "./trees.js";

test("a click zooms and keeps the ancestors; the button and Escape reset", () =>
  withGraph(draw(COMPILER), async (page) => {
    await assertShare(frame(page, "parse_block"), 0.4);
    assert.equal(await page.isVisible("#reset"), false);
    for (const reset of [() => page.click("#reset"), () => page.keyboard.press("Escape")]) {
      await frame(page, "parse").click();
      await assertShare(frame(page, "parse_block"), 400 / 600);
      assert.deepEqual(await texts(page, ".ancestor"), ["all", "compiler", "main"]);
      assert.equal(await frame(page, "emit").count(), 0);
      await reset();
      await assertShare(frame(page, "emit"), 0.3);
    }
    await frame(page, "parse_block").click();
    await frame(page, "parse").click();
    await assertShare(frame(page, "table["), 150 / 600);
  }));

test("a search counts nested matches once, against the total at any zoom", () =>
  withGraph(draw(COMPILER), async (page) => {
    assert.equal(await searchFor(page, "parse"), "60.0% of the total · 600 ms");
    assert.deepEqual(await texts(page, ".match"), ["parse", "parse_block"]);
    await frame(page, "emit").click();
    assert.equal(await searchFor(page, "^(write|next)"), "35.0% of the total · 350 ms");
    assert.equal(await searchFor(page, "Parse"), "No match");
    assert.equal(await searchFor(page, "all"), "No match");
  }));

test("text that is no expression, and a pasted name, are searched as they are", () =>
  withGraph(draw(COMPILER), async (page) => {
    assert.equal(await searchFor(page, "ble["), "15.0% of the total · 150 ms (as plain text)");
    assert.equal(await searchFor(page, "next(char*)"), "30.0% of the total · 300 ms");
  }));

test("slash starts a search, Enter visits the matches, Escape ends it and then the zoom", () =>
  withGraph(draw(COMPILER), async (page) => {
    await page.keyboard.type("/write|table");
    for (const heaviestFirst of ["table[", "write"]) {
      await page.keyboard.press("Enter");
      assert.deepEqual(await texts(page, ".frame"), [heaviestFirst]);
    }
    await page.keyboard.press("Escape");
    assert.deepEqual(await texts(page, ".match"), []);
    await assertShare(frame(page, "write"), 1);
    await page.keyboard.press("Escape");
    await assertShare(frame(page, "write"), 0.05);
  }));

test("the tooltip gives the name, place, module and figures", () =>
  withGraph(draw(COMPILER), async (page) => {
    await frame(page, "emit").hover();
    assert.deepEqual(await texts(page, "#tooltip div"), [
      "emit",
      "src/emit.c:42",
      "native · /bin/cc",
    ]);
    const figures = ["300 ms", "30.0%", "250 ms", "25.0%", "1,234", "samples"];
    assert.deepEqual(await texts(page, "#tooltip td"), figures);
    await page.hover("#title");
    assert.equal(await page.isVisible("#tooltip"), false);
  }));

test("a tooltip has the whole of a long name and sizes beyond 32 bits, inside the window", () => {
  const name = `void ns::Table<${"Pair<int, long>, ".repeat(40)}int>::grow(int)`;
  const rows = [
    [1, "first", 54 * 2 ** 30],
    [1, name, 6 * 2 ** 30, { count: 7 }],
  ];
  return withGraph(draw(rows, { unit: "bytes" }), async (page) => {
    await frame(page, "ns::Table::grow").hover();
    assert.equal(await page.textContent("#tooltip .name"), name);
    const figures = ["6.00 GiB", "10.0%", "6.00 GiB", "10.0%", "7", "blocks"];
    assert.deepEqual(await texts(page, "#tooltip td"), figures);
    const { x, y, width, height } = await page.locator("#tooltip").boundingBox();
    assert.ok(x >= 0 && y >= 0 && x + width <= 1280 && y + height <= 800);
  });
});
