// Comparisons and other tools' files, in the SVG, the viewer and the exported page.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertShare, frame, searchFor, texts, withGraph } from "./graph.js";
import { compile, FOLDER, record, settled, wick, withPage, withViewer } from "./viewer.js";

function file(name, text) {
  writeFileSync(join(FOLDER, name), text);
  return join(FOLDER, name);
}

const BASE = file("base.folded", "main;emit 4000\nmain;old;lookup 2000\nmain;parse 4000\n");
const CURRENT = file("new.folded", "main;emit 4020\nmain;parse 15980\n");

const rows = (page, selector) =>
  page.$$eval(selector, (all) => all.map((row) => [...row.children].map((c) => c.textContent)));

test("a differential SVG has both figures, and zooms into what vanished", () =>
  withGraph(wick("flame", CURRENT, "--diff", BASE, "--format", "svg"), async (page) => {
    await frame(page, "emit").hover();
    const [total] = await rows(page, "#tooltip tr");
    assert.deepEqual(total, ["Total", "4,000 → 4,020", "+20, +0.5%, within noise"]);
    assert.equal(await searchFor(page, "old|lookup|parse"), "6,000 → 15,980");
    await frame(page, "old").click();
    await assertShare(frame(page, "lookup"), 1);
    assert.equal(await page.locator("#graph .gone").count(), 2);
  }));

test("a chart keeps its gaps when zoomed, and its fractions", () => {
  const chart = file("chart.folded", "other 4\nmain 1.5\nmain;b 1.25\nmain 0.25\nmain;a 1\n");
  const picture = wick("flame", chart, "--flamechart", "--countname", "ms", "--format", "svg");
  return withGraph(picture, async (page) => {
    await frame(page, "main").click();
    const start = (name) => frame(page, name).locator("rect").getAttribute("x");
    assert.deepEqual([await start("b"), await start("a")], ["455", "890"]);
    assert.equal(await searchFor(page, "^b"), "15.6% of the total · 1.25 ms");
  });
});

async function checkComparison(page) {
  assert.match(await page.textContent(".total"), /10,000 → 20,000 \(\+10,000, \+100.0%\)/);
  assert.deepEqual(await rows(page, ".site"), [
    ["+11,980", "+299.5%", "4,000", "15,980", "parse"],
    ["−2,000", "gone", "2,000", "0", "lookup"],
    ["+20", "noise", "4,000", "4,020", "emit"],
  ]);
  await page.fill('.profile input[type="search"]', "o");
  await settled(page);
  assert.match(await page.textContent(".matched"), /2,000 → 0$/);
  await page.click("text=Normalize");
  await settled(page);
  assert.deepEqual((await rows(page, ".site"))[0], ["+7,980", "+99.8%", "8,000", "15,980", "parse"]);
  await page.click("text=Current");
  await settled(page);
  assert.deepEqual(await texts(page, ".site .name"), ["parse", "emit"]);
}

test("the viewer compares, with and without normalizing", () =>
  withViewer(CURRENT, "", checkComparison, { view: ["--diff", BASE] }));

test("so does an exported page", () => {
  wick("export", CURRENT, "--diff", BASE, "--format", "html", "-o", "changes.html");
  return withPage(pathToFileURL(join(FOLDER, "changes.html")).href, checkComparison);
});

test("units are paired by name", () => {
  const source = file(
    "units.c",
    `#include "wick.h"
     int main(int count, char **words) {
       for (int word = 1; word < count; word++) {
         wick_unit_begin(words[word]);
         wick_unit_backing(1024 * word);
         wick_unit_end();
       }
     }`,
  );
  const run = (...names) => record([compile(source), ...names], ["--only", "scopes"]);
  const check = async (page) => {
    const compilations = (await rows(page, "a.unit")).slice(0, 4).map((row) => row.slice(0, 4));
    assert.deepEqual(compilations.filter(([name]) => name !== "other").sort(), [
      ["gone", "2.00 KiB → 0 B", "−2.00 KiB", "gone"],
      ["kept", "1.00 KiB → 3.00 KiB", "+2.00 KiB", "+200.0%"],
      ["new", "0 B → 1.00 KiB", "+1.00 KiB", "new"],
    ]);
  };
  const view = ["--diff", run("kept", "gone")];
  return withViewer(run("new", "other", "kept"), "page=units&measure=backing", check, { view });
});

test("a file without times opens at its flame graph, and offers nothing empty", () =>
  withViewer(file("plain.folded", "main;a 0.25\nmain;b 1.5\n"), "", async (page) => {
    assert.deepEqual(await texts(page, ".tabs button"), [
      "Flame graph",
      "Sites",
      "Callers and callees",
    ]);
    assert.equal(await page.locator(".timeline").count(), 0);
    assert.match(await page.textContent(".total"), /: 1\.75/);
    assert.deepEqual(await texts(page, ".site .value"), ["1.5", "0.25"]);
  }));

test("the spans of trace events are on the timeline", () => {
  const span = (name, ts, dur) => ({ ph: "X", pid: 1, tid: 1, name, ts, dur });
  const named = { ph: "M", pid: 1, tid: 1, name: "process_name", args: { name: "app" } };
  const spans = [named, span("load", 0, 900), span("draw", 900, 100)];
  const events = file("trace.json", JSON.stringify(spans));
  return withViewer(events, "", async (page) => {
    const { width } = await page.locator(".thread .plot").boundingBox();
    await page.hover(".thread .plot", { position: { x: width / 2, y: 10 } });
    assert.match(await page.textContent('[role="tooltip"]'), /^load/);
    assert.deepEqual(await texts(page, ".site .value"), ["900 us", "100 us"]);
  });
});
