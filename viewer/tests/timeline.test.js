// The timeline, driven by mouse, wheel and keys.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL, URLSearchParams } from "node:url";
import {
  answer,
  compile,
  FOLDER,
  record,
  settled,
  wick,
  wickJson,
  withPage,
  withViewer,
} from "./viewer.js";

const PROGRAM = "tests/programs/timeline.c";
const MEMORY = ".memory canvas";
const RULER = ".ruler canvas";

const everything = () => record([compile(PROGRAM)]);
const onlyHeap = () => record([compile(PROGRAM), "heap"], ["--only", "heap"]);
const unitNamed = (name) => wickJson("units", everything()).find((unit) => unit.name === name);
const withTimeline = (file, fragment, action) =>
  withViewer(file, `page=timeline&${fragment}`, action);

const button = (page, name) => page.locator(".timeline").getByRole("button", { name, exact: true });

// The URL follows a gesture by a timer of the page's, which a later and longer one outlasts.
const urlWritten = (page) =>
  page.evaluate(() => new Promise((done) => window.setTimeout(done, 160)));

async function stateOf(page) {
  await settled(page);
  const fields = [...new URLSearchParams(page.url().split("#")[1])];
  return Object.fromEntries(fields.map(([name, text]) => [name, Number(text) || text]));
}

// Where things are in a plot while the whole run is in view.
async function geometry(page, selector) {
  const box = await page.locator(selector).first().boundingBox();
  const { end } = await answer(page, "recording");
  const x = (time) => box.x + (time * box.width) / end;
  return { box, end, x, y: box.y + box.height * 0.7, pixel: end / box.width };
}

async function drag(page, fromX, toX, y) {
  await page.mouse.move(fromX, y);
  await page.mouse.down();
  await page.mouse.move(toX, y, { steps: 2 });
  await page.mouse.up();
  await urlWritten(page);
}

function assertNear(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not near ${expected}`);
}

function peakByCli(file, { from, to }, ...options) {
  const range = ["--from", `${from}ns`, "--to", `${to}ns`];
  const rows = wickJson("top", file, "--of", "peak", ...range, ...options);
  return rows.reduce((sum, row) => sum + row.value, 0);
}

const mebibytes = (bytes) => `${(bytes / 2 ** 20).toFixed(2)} MiB`;
const markedPeak = (page) => page.locator(".peak strong").textContent();

async function tooltipAt(page, x, y) {
  await page.mouse.move(x, y);
  return page.getByRole("tooltip").innerText();
}

// The pixel columns of the chart that have the first category's colour just above its base.
function filledColumns(page) {
  return page.locator(MEMORY).evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, canvas.height - 8, canvas.width, 1);
    const columns = Array.from({ length: canvas.width }, (_, x) => x);
    return columns.filter((x) => data.slice(4 * x, 4 * x + 4).join() === "86,180,233,255");
  });
}

test("a dragged range has its peak marked, and its edges move", () =>
  withTimeline(everything(), "", async (page) => {
    const { x, y, pixel, end } = await geometry(page, MEMORY);
    const [large, small] = [unitNamed("large"), unitNamed("small")];
    const [left, right] = [small.start_ns + small.time_ns / 5, small.start_ns + small.time_ns];
    assert.equal(await markedPeak(page), "6.00 MiB");
    await drag(page, x(right), x(left), y);
    const dragged = await stateOf(page);
    assertNear(dragged.from, left, pixel);
    assertNear(dragged.to, right, pixel);
    assert.equal(await markedPeak(page), "1.50 MiB");
    assert.equal(await markedPeak(page), mebibytes(peakByCli(everything(), dragged)));

    await drag(page, x(left), x(large.start_ns), y);
    const widened = await stateOf(page);
    assert.equal(widened.to, dragged.to);
    assertNear(widened.from, large.start_ns, pixel);
    await page.goBack();
    assert.deepEqual(await stateOf(page), dragged);
    await page.locator(".peak").click();
    assert.deepEqual(await stateOf(page), { ...dragged, of: "peak" });
    await page.goBack();

    await page.mouse.dblclick(x(large.start_ns), y);
    await urlWritten(page);
    assert.deepEqual(await stateOf(page), { page: "timeline", from: "0", to: end });
    await page.keyboard.press("Escape");
    assert.deepEqual(await stateOf(page), { page: "timeline" });
  }));

test("a spike within one column is drawn, and a click on it asks who holds it", () =>
  withTimeline(onlyHeap(), "of=alloc&weight=count&zoom=timeline", async (page) => {
    const { box, y, pixel } = await geometry(page, MEMORY);
    const { totals, step } = await answer(page, `memory?columns=${box.width}`);
    const column = totals.requested.findLastIndex((bytes) => bytes > 2 ** 20);
    const filled = await filledColumns(page);
    assert.equal(filled.length, totals.requested.filter((bytes) => bytes > 2 ** 20).length);
    assertNear(filled.at(-1), (column * step) / pixel, 1);
    assert.match(await tooltipAt(page, box.x + filled.at(-1) + 1, y), /^6\.0\d MiB requested/);
    await page.mouse.click(box.x + filled.at(-1) + 1, y);
    const state = await stateOf(page);
    assert.deepEqual(state, { page: "timeline", of: "peak", from: state.from, to: state.to });
    assert.equal(state.to - state.from, step);
    assert.match(await markedPeak(page), /^6\.0/);
    assert.equal(await markedPeak(page), mebibytes(peakByCli(onlyHeap(), state)));
    assert.match(await page.locator(".activity").innerText(), /no CPU samples, waits, scopes or counters/);
  }));

test("the last answer is redrawn while the next is on its way", () =>
  withTimeline(onlyHeap(), "", async (page) => {
    const { box, y } = await geometry(page, MEMORY);
    const before = (await filledColumns(page)).at(-1);
    await page.route("**/api/memory?*", () => undefined);
    await page.mouse.move(box.x + before - 60, y);
    await page.keyboard.press("w");
    await page.evaluate(() => new Promise((drawn) => window.requestAnimationFrame(drawn)));
    assertNear((await filledColumns(page)).at(-1), before + 30, 2);
  }));

test("the wheel zooms round the pointer and pans, and a drag is one step for Back", () =>
  withTimeline(everything(), "", async (page) => {
    const { box, end, pixel, x, y } = await geometry(page, MEMORY);
    const length = (state) => state.end - state.start;
    await page.mouse.move(x(end / 4), y);
    await page.keyboard.down("Control");
    await page.mouse.wheel(0, -100);
    await page.keyboard.up("Control");
    await page.waitForURL(/start=/);
    const zoomed = await stateOf(page);
    assert.ok(length(zoomed) < end * 0.8);
    assertNear(zoomed.start + length(zoomed) / 4, end / 4, pixel);
    await page.mouse.wheel(50, 0);
    await page.waitForURL((url) => !url.hash.includes(`start=${zoomed.start}`));
    const panned = await stateOf(page);
    assertNear(panned.start - zoomed.start, (50 * length(zoomed)) / box.width, 2);

    await drag(page, 800, 850, (await geometry(page, RULER)).y);
    assertNear((await stateOf(page)).start, zoomed.start, 2);
    await page.goBack();
    assert.deepEqual(await stateOf(page), panned);
  }));

test("keys zoom down to nanoseconds, pan, and return", () =>
  withTimeline(everything(), "from=1000000&to=2000000", async (page) => {
    const pressed = async (key) => {
      await page.keyboard.press(key);
      await urlWritten(page);
      return stateOf(page);
    };
    const near = await pressed("z");
    assert.deepEqual([near.start, near.end], [960000, 2040000]);
    assert.ok((await pressed("d")).start > near.start);
    assert.deepEqual(await pressed("ArrowLeft"), near);
    for (let repeat = 0; repeat < 30; repeat++) await page.keyboard.down("w");
    const closest = await pressed("w");
    assert.deepEqual([closest.start, closest.end], [1499995, 1500005]);
    assert.equal((await pressed("0")).end, undefined);
  }));

test("the legend and the switch choose what is stacked", () =>
  withTimeline(everything(), "zoom=timeline&weight=count", async (page) => {
    const envelopes = () => page.locator(".envelopes .key").allTextContents();
    const chosen = async (name) => {
      await button(page, name).click();
      return stateOf(page);
    };
    assert.deepEqual(await envelopes(), ["backing", "allocated"]);
    assert.deepEqual(await chosen("code"), { page: "timeline", category: "code", of: "peak" });
    assert.equal(await markedPeak(page), "2.00 MiB");
    await chosen("heap");
    assert.match(await markedPeak(page), /^8\.0/);
    await chosen("Backing");
    assert.match(await page.locator(".timeline .remark").innerText(), /resident size.*no stacks/);
    await page.locator(".peak").click();
    assert.equal((await stateOf(page)).measure, "allocated");
    await chosen("All regions");
    assert.equal(await markedPeak(page), "10.0 MiB");
    assert.deepEqual(await envelopes(), ["backing"]);
  }));

test("spans are told apart, and a click selects one", () =>
  withTimeline(everything(), "", async (page) => {
    const { box, x } = await geometry(page, ".thread:has(.fold:visible) canvas");
    const { texts, threads } = await answer(page, `tracks?columns=${box.width}&limit=12`);
    const { spans, lanes } = threads.find((thread) => thread.depth_count > 1);
    const indexOf = (name) => spans.name.findIndex((text) => texts[text] === name);
    const middle = (index) => [
      x((spans.start[index] + spans.end[index]) / 2),
      box.y + 31 + 14 * lanes.length + 17 * spans.depth[index],
    ];
    const [emit, merged] = [indexOf("emit"), spans.count.findIndex((count) => count > 1)];
    assert.match(await tooltipAt(page, ...middle(spans.type.indexOf("gc"))), /GC phase/);
    assert.match(await tooltipAt(page, ...middle(merged)), /spans, merged/);
    assert.match(await tooltipAt(page, ...middle(emit)), /^emit\s+kind\s+scope/);
    await page.mouse.click(...middle(emit));
    const { from, to } = await stateOf(page);
    assert.deepEqual([from, to], [spans.start[emit], spans.end[emit]]);
    await page.mouse.click(...middle(indexOf("large")));
    assert.deepEqual(await stateOf(page), { page: "timeline", unit: unitNamed("large").id });
    await page.locator(".fold:visible").click();
    assert.match(await tooltipAt(page, ...middle(indexOf("deepest"))), /^deepest/);
  }));

test("threads are limited, a name filters while the others stay, and counters follow", () =>
  withTimeline(everything(), "", async (page) => {
    assert.equal(await page.locator(".thread").count(), 12);
    await button(page, "Show more").click();
    const name = page.locator(".thread .name").nth(14);
    await name.click();
    assert.equal(`timeline ${(await stateOf(page)).thread}`, await name.textContent());
    assert.equal(await page.locator(".thread").count(), 15);
    assert.equal(await page.locator(".thread.dimmed").count(), 14);
    await page.locator(".counter canvas").hover({ position: { x: 1200, y: 20 } });
    assert.match(await page.getByRole("tooltip").innerText(), /^queue at.*value\s+1,234/s);
    assert.equal((await page.locator(".ruler").boundingBox()).y, 44);
  }));

test("a recording without memory says so, and its threads still select", () =>
  withTimeline(record([compile(PROGRAM), "heap"], ["--only", "cpu"]), "", async (page) => {
    assert.match(await page.locator(".timeline").innerText(), /This recording has no memory/);
    assert.equal(await page.locator(".peak").count(), 0);
    await drag(page, 400, 600, (await geometry(page, ".thread canvas")).y);
    assert.ok((await stateOf(page)).to > 0);
  }));

test("an exported page has the memory chart, which zooms but selects nothing", () => {
  const file = join(FOLDER, "timeline.html");
  wick("export", everything(), "--format", "html", "-o", file);
  return withPage(`${pathToFileURL(file)}#page=timeline`, async (page) => {
    assert.equal(await page.locator(".thread, .legend button:visible").count(), 0);
    await button(page, "Backing").click();
    await settled(page);
    assert.equal(await markedPeak(page), "16.0 MiB");
    const filled = await filledColumns(page);
    const x = (await page.locator(MEMORY).boundingBox()).x + filled[2];
    assert.match(await tooltipAt(page, x, 200), /^12\.0 MiB backing/);
    await page.mouse.click(x, 200);
    await page.keyboard.press("w");
    assert.deepEqual(Object.keys(await stateOf(page)), ["page", "measure", "start", "end"]);
    assert.ok((await filledColumns(page)).length > filled.length * 1.3);
  });
});
