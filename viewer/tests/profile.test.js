// The flame graph and the panels beside it, driven by the mouse and checked against the CLI.
import assert from "node:assert/strict";
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import {
  compile,
  FOLDER,
  record,
  settled,
  stateOf,
  wick,
  wickJson,
  withPage,
  withViewer,
} from "./viewer.js";

// The user's own editor must not be started.
delete process.env.WICK_EDITOR;

const ROW_HEIGHT = 18;
const HOSTILE = "<img src=x onerror=alert(1)>&amp;";
const DEPTH = 15900; // nearly the most that a recording keeps

// The code comes after 50,000 lines, so that it is seen only if the source scrolls to it.
const PROGRAM = `#include <stdlib.h>
#include <wick.h>
#define FRAME __attribute__((noinline)) void${"\n".repeat(50000)}
void *volatile kept;
FRAME area(int n) {
    wick_dispatch("area(::Disc)", "area(::Shape)", 3 * n); wick_dispatch("area(::Box)", "box", n);
}
FRAME draw(void) { area(1000); kept = malloc(3 << 20); }
FRAME measure(void) {
    area(250);
    wick_convert("View -> Vector", 1, 4096, 7);
    for (int size = 1; size < 600; size++) kept = malloc(size);
}
FRAME strange(void) {
    wick_scope_begin("${HOSTILE}");
    wick_dispatch("${HOSTILE}", "<b>target</b>", 1500); // <script>alert(2)</script>
    wick_scope_end();
}
FRAME descend(int depth) { if (depth) descend(depth - 1); else wick_region_create("bottom"); }
FRAME phases(void) {
    for (char name[] = "aa"; name[0] < 'm'; name[0]++)
        for (name[1] = 'a'; name[1] < 'k'; name[1]++) { wick_scope_begin(name); wick_scope_end(); }
}
int main(void) { phases(); draw(); measure(); strange(); descend(${DEPTH}); return 0; }
`;
const lineOf = (text) => PROGRAM.split("\n").findIndex((line) => line.includes(text)) + 1;

function recorded(name) {
  const source = join(FOLDER, `${name}.c`);
  writeFileSync(source, PROGRAM);
  return { source, file: record([compile(source, ["-O0"])]) };
}
const { source: SOURCE, file: FILE } = recorded("shapes");

const view = (fragment, action, options) =>
  withViewer(FILE, `page=timeline&${fragment}`, action, options);
const textOf = (page, selector) => page.locator(selector).first().textContent();
const textsOf = (page, selector) => page.locator(selector).allTextContents();
const totalOf = (page) => textOf(page, ".flame .total");
const count = (number) => number.toLocaleString("en-US");
const sum = (rows) => rows.reduce((total, { value }) => total + value, 0);

function stacks(...options) {
  const lines = wick("flame", FILE, "-o", "-", ...options).trimEnd();
  return lines.split("\n").map((line) => {
    const [, names, value] = /^(.*) (\d+)$/.exec(line);
    return { names: names.split(";"), value: Number(value) };
  });
}
const DISPATCHES = stacks("--of", "dispatch");
const through = (name) => DISPATCHES.filter(({ names }) => names.includes(name));
const MAIN_ROW = DISPATCHES[0].names.indexOf("main") + 1;

// Moves the pointer to a share of the width in a row of the view. Returns the tooltip's name.
async function point(page, row, share) {
  const box = await page.locator(".flame canvas").boundingBox();
  await page.mouse.move(box.x + box.width * share, box.y + (row + 0.5) * ROW_HEIGHT);
  return textOf(page, ".tooltip:not([hidden]) strong");
}

async function click(page, options = {}) {
  await page.mouse.down(options);
  await page.mouse.up(options);
  await settled(page);
}

async function press(page, label) {
  await page.locator(".profile").getByRole("button", { name: label, exact: true }).click();
  await settled(page);
}

async function search(page, text) {
  await page.keyboard.press("/");
  await page.keyboard.insertText(text);
  await settled(page);
  return textOf(page, ".matched");
}

test("totals, sites, matches and the histogram are the CLI's", () =>
  view("", async (page) => {
    await page.getByLabel("Kind").selectOption({ label: "Dynamic dispatch" });
    await settled(page);
    const sites = wickJson("top", FILE, "--of", "dispatch");
    assert.equal(await totalOf(page), `Dynamic dispatch: ${count(sum(sites))} calls`);
    const values = sites.map(({ value }) => count(value));
    assert.deepEqual(await textsOf(page, ".site .value"), values);
    assert.match(await textOf(page, ".site"), /\.c:\d+area\(::Disc\)2 types→ area\(::Shape\)/);

    // The frame and its label both match, and count once.
    const matched = sum(through("area"));
    const share = ((100 * matched) / sum(sites)).toFixed(1);
    assert.equal(await search(page, "AREA"), `Matched ${share}% · ${count(matched)}`);

    await page.getByLabel("Kind").selectOption("convert");
    await settled(page);
    assert.deepEqual(await textsOf(page, ".site .remark"), ["implicit", "4.00 KiB"]);

    await page.getByLabel("Kind").selectOption("alloc");
    await press(page, "Histogram");
    const buckets = wickJson("hist", FILE, "--of", "alloc");
    const counts = buckets.map((bucket) => (bucket.count ? count(bucket.count) : ""));
    assert.deepEqual(await textsOf(page, ".bucket .count"), counts);
    await page.getByLabel("Weight").selectOption("count");
    await settled(page);
    const blocks = sum(stacks("--of", "alloc", "--weight", "count"));
    assert.equal(await totalOf(page), `Memory allocated: ${count(blocks)} blocks`);

    await page.getByLabel("Kind").selectOption("wall");
    await press(page, "Sites");
    assert.equal(await page.locator(".site").count(), 100);
    await press(page, "Show more");
    assert.equal(await page.locator(".site").count(), wickJson("top", FILE, "--of", "wall").length);
  }));

test("a category and backing apply only where they can, and nothing is shown as nothing", () =>
  view("of=peak&category=heap&measure=backing", async (page) => {
    assert.match(await totalOf(page), /^Memory at peak: 3\.\d+ MiB.* as allocated$/);
    assert.match(await textOf(page, ".flame .caveats"), /backing has no stacks/);
    await page.getByLabel("Kind").selectOption("dispatch");
    await settled(page);
    assert.equal(await page.locator(".flame").getAttribute("data-state"), "ready");
    assert.doesNotMatch(await textOf(page, ".flame"), /backing/);
    await page.goto(`${page.url()}&from=0&to=1`);
    await settled(page);
    assert.match(await textOf(page, ".flame > .message"), /^The selection has no calls/);
  }));

test("a double click zooms, and Back, an ancestor and keys undo it", () =>
  view("of=dispatch", async (page) => {
    assert.equal(await point(page, MAIN_ROW + 1, 0.7), "measure");
    assert.match(await textOf(page, ".tooltip"), new RegExp(count(sum(through("measure")))));
    const box = await page.locator(".flame canvas").boundingBox();
    await page.mouse.dblclick(box.x + box.width * 0.7, box.y + (MAIN_ROW + 1.5) * ROW_HEIGHT);
    await settled(page);
    assert.match(stateOf(page).zoom, /\nmain\nmeasure$/);
    assert.equal(await point(page, MAIN_ROW + 1, 0.02), "measure");
    await page.goBack();
    await settled(page);
    assert.deepEqual(stateOf(page), { page: "timeline", of: "dispatch" });
    assert.equal(await point(page, MAIN_ROW + 1, 0.03), "draw");

    await click(page);
    await page.keyboard.press("j");
    await page.keyboard.press("Enter");
    await settled(page);
    assert.match(stateOf(page).zoom, /\ndraw\narea$/);
    await page.keyboard.press("u");
    await settled(page);
    assert.match(stateOf(page).zoom, /\nmain\ndraw$/);
    assert.equal(await point(page, MAIN_ROW, 0.5), "main");
    await click(page);
    assert.match(stateOf(page).zoom, /\nmain$/);
    await press(page, "Reverse");
    assert.equal(stateOf(page).zoom, undefined);
  }));

test("a deep stack scrolls to its end, and its recursion collapses", () =>
  view("of=regions&frames=code", async (page) => {
    const [{ names }] = stacks("--of", "regions", "--frames", "code");
    assert.ok(names.length > DEPTH);
    const scroll = await page.locator(".flame-rows").evaluate((rows) => {
      rows.scrollTop = rows.scrollHeight;
      return rows.scrollTop;
    });
    await settled(page);
    assert.equal(await point(page, names.length - scroll / ROW_HEIGHT, 0.5), "bottom");
    await click(page);
    await page.keyboard.press("Enter");
    await settled(page);
    assert.equal(stateOf(page).zoom, names.join("\n"));
    assert.equal(await page.locator(".flame").getAttribute("data-state"), "ready");
    await press(page, "Collapse recursion");
    assert.equal(await point(page, MAIN_ROW + 2, 0.4), "bottom");
  }));

test("the callers follow a click, and add up as the folded stacks do", () =>
  view("of=dispatch&panel=neighbours", async (page) => {
    assert.equal(await point(page, MAIN_ROW + 2, 0.1), "area");
    await click(page);
    assert.deepEqual(await textsOf(page, ".callers .name"), ["draw", "measure"]);
    const values = ["draw", "measure"].map((name) => count(sum(through(name))));
    assert.deepEqual(await textsOf(page, ".callers .value"), values);
    await page.locator(".callers button", { hasText: "measure" }).click();
    await settled(page);
    assert.deepEqual(await textsOf(page, ".callers .name"), ["main"]);
    assert.deepEqual(await textsOf(page, ".callees .name"), ["area"]);

    await page.locator(".profile .divider").hover();
    await page.mouse.down();
    await page.mouse.move(500, 700);
    await page.mouse.up();
    assert.equal((await page.locator(".side").boundingBox()).x, 500);
  }));

test("a site opens its line, with the CLI's figures and the types", () =>
  view("of=dispatch", async (page) => {
    await page.locator(".site").first().click();
    await settled(page);
    const line = lineOf("area(::Disc)");
    const cost = (at, kind) => textOf(page, `.source-line[data-line="${at}"] [data-kind=${kind}]`);
    const top = (kind, at) => wickJson("top", FILE, "--of", kind).filter((row) => row.line === at);
    assert.equal(await textOf(page, ".source-line.chosen .text"), PROGRAM.split("\n")[line - 1]);
    const chosen = await page.locator(".source-line.chosen").boundingBox();
    const listing = await page.locator(".source .listing").boundingBox();
    assert.ok(chosen.y > listing.y && chosen.y < listing.y + listing.height);
    assert.ok((await page.locator(".source-line").count()) < 300);
    assert.equal(await cost(line, "dispatch"), count(sum(top("dispatch", line))));
    assert.equal(await cost(lineOf("View"), "convert"), count(sum(top("convert", lineOf("View")))));
    assert.equal(await cost(lineOf("3 << 20"), "alloc"), "3.00 MiB");
    const notes = await textsOf(page, ".line-note.chosen");
    assert.deepEqual(
      notes.map((note) => note.replace(/\s+/g, " ")),
      ["3,750 area(::Disc) → area(::Shape)", "1,250 area(::Box) → box"],
    );
    assert.doesNotMatch(await textOf(page, ".source"), /has changed/);
    await page.keyboard.press("n");
    assert.equal(stateOf(page).line, String(lineOf("<script>")));
  }));

test("hostile names stay text", () =>
  view("of=dispatch&frames=scopes", async (page) => {
    assert.ok((await textsOf(page, ".site .name")).includes(HOSTILE));
    assert.ok((await textsOf(page, ".site .target")).includes("→ <b>target</b>"));
    assert.equal(await point(page, 2, 0.1), HOSTILE);
    await click(page);
    await press(page, "Callers and callees");
    assert.equal(await textOf(page, ".subject strong"), HOSTILE);
    await press(page, "Code");
    assert.equal(await point(page, MAIN_ROW + 1, 0.95), "strange");
    await click(page);
    await press(page, "Source");
    assert.match(await textOf(page, ".source .listing"), /<script>alert\(2\)<\/script>/);
    assert.equal(await page.locator(":is(.profile, .tooltip) :is(img, b, script)").count(), 0);
  }));

test("a changed file has a warning, and a missing one its reason and its figures", async () => {
  const { source, file } = recorded("edited");
  appendFileSync(source, "// edited\n");
  await withViewer(file, "page=timeline&of=dispatch", async (page) => {
    assert.equal(await point(page, MAIN_ROW + 1, 0.1), "draw");
    await click(page);
    assert.equal(stateOf(page).file, source);
    assert.match(await textOf(page, ".source .warning"), /has changed since it was recorded/);
    rmSync(source);
    await page.reload();
    await settled(page);
    assert.match(await textOf(page, ".source .warning"), /--source-map/);
    assert.ok((await textsOf(page, ".source-line .own")).includes(count(sum(through("area")))));
  });
});

test("a right click starts the editor, or says how to name one", async () => {
  const log = join(FOLDER, "editor.log");
  const editor = join(FOLDER, "editor");
  const script = `#!/bin/sh\necho "$@" > ${log}.new && mv ${log}.new ${log}\n`;
  writeFileSync(editor, script, { mode: 0o755 });
  const opened = async (page, selector) => {
    await page.locator(selector).first().click({ button: "right" });
    assert.match(await textOf(page, ".notice:not([hidden])"), /^Sent shapes\.c/);
    for (let turn = 0; turn < 3000 && !existsSync(log); turn++) await setTimeout(10);
    const words = readFileSync(log, "utf8").trim();
    rmSync(log);
    return words;
  };
  const action = async (page) => {
    assert.equal(await opened(page, ".site"), `${SOURCE} ${lineOf("area(::Disc)")}`);
    await page.locator(".site").first().click();
    await settled(page);
    const line = lineOf("3 << 20");
    assert.equal(await opened(page, `.source-line[data-line="${line}"]`), `${SOURCE} ${line}`);
  };
  await view("of=dispatch", action, { view: ["--editor", `${editor} {file} {line}`] });
  await view("of=dispatch", async (page) => {
    await point(page, MAIN_ROW, 0.5);
    await click(page, { button: "right" });
    assert.match(await textOf(page, ".notice:not([hidden])"), /--editor.*WICK_EDITOR/);
  });
});

test("an exported page zooms and searches by itself", async () => {
  const path = join(FOLDER, "exported.html");
  wick("export", FILE, "--format", "html", "-o", path);
  await withPage(`${pathToFileURL(path)}#page=timeline&of=alloc`, async (page) => {
    assert.match(await textOf(page, ".flame-foot"), /smallest frames are left out/);
    assert.deepEqual(await textsOf(page, ".side .tabs button"), ["Sites"]);
    const [largest] = wickJson("top", FILE, "--of", "alloc");
    assert.equal(await textOf(page, ".site .name"), largest.function);
    assert.equal(await point(page, MAIN_ROW + 1, 0.98), "measure");
    await click(page);
    await page.keyboard.press("Enter");
    await settled(page);
    assert.equal(await point(page, MAIN_ROW + 1, 0.02), "measure");
    assert.match(await search(page, "Draw"), /^Matched at least 9\d\.\d% · 3\.00 MiB$/);
  });
});
