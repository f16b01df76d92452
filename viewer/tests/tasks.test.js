// What people open the viewer for, from its first page to the line, against the command line.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { PROJECT } from "./browser.js";
import {
  compile,
  FOLDER,
  lineWith,
  record,
  settled,
  stateOf,
  wick,
  wickJson,
  withPage,
  withViewer,
} from "./viewer.js";

const PROGRAM = "tests/programs/compilations.c";
const HUNGRIEST = "<b>method 137";

const compilations = (count) => record([compile(PROGRAM), count], ["--only", "heap,scopes"]);

// The size in the heading of `wick top`, such as "5.00 MiB".
const printedSize = (...words) => /: ([\d.]+ \w+) in/.exec(wick("top", ...words))[1];

async function click(page, locator) {
  await locator.first().click();
  await settled(page);
}

// Across the right half of the view, where the compilation has its second hump.
async function dragOverSecondHalf(page) {
  const box = await page.locator(".memory canvas").boundingBox();
  const { start, end } = stateOf(page);
  const tracks = await page.evaluate(
    async (query) => (await window.fetch(`api/tracks?${query}`)).json(),
    `from=${start}&to=${end}&columns=1000`,
  );
  const { spans } = tracks.threads[0];
  const began = spans.start[spans.name.indexOf(tracks.texts.indexOf("registers"))];
  await page.mouse.move(box.x + (box.width * (began - start)) / (end - start), box.y + 80);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width - 2, box.y + 80, { steps: 3 });
  await page.mouse.up();
  await settled(page);
}

test("finds the hungriest compilation, its peak in a range, and who holds it", async () => {
  const file = compilations(300);
  const [unit] = wickJson("units", file);
  assert.equal(unit.name, HUNGRIEST);
  await withViewer(file, "", async (page) => {
    await click(page, page.getByRole("button", { name: "Units" }));
    assert.equal(await page.locator("a.unit .name").first().textContent(), HUNGRIEST);
    await click(page, page.locator("a.unit"));
    assert.equal(stateOf(page).unit, String(unit.id));
    assert.match(await page.locator(".site").first().textContent(), /9\.00 MiB.*build_graph/);

    await dragOverSecondHalf(page);
    await click(page, page.locator(".peak-lane button"));
    const { from, to } = stateOf(page);
    const range = ["--unit", unit.id, "--from", `${from}ns`, "--to", `${to}ns`];
    const size = printedSize(file, "--of", "peak", "--measure", "allocated", ...range);
    assert.equal(size, "5.00 MiB");
    assert.ok((await page.locator(".peak-lane button").textContent()).includes(size));
    assert.match(await page.locator(".site").first().textContent(), /5\.00 MiB.*colour_registers/);

    await click(page, page.locator(".site"));
    const line = lineWith(PROGRAM, "// registers");
    assert.equal(stateOf(page).line, String(line));
    const shown = await page.locator(`[data-line="${line}"]`).first().textContent();
    assert.match(shown, /5\.00 MiB.*malloc\(size\)/);

    while (stateOf(page).page !== "units") await page.goBack();
    await settled(page);
    assert.ok(await page.locator("a.unit").first().isVisible());
  });
});

test("sorts, filters and scrolls 100,000 units, of which few are in the page", async () => {
  const file = compilations(100_000);
  const names = (page) => page.locator("a.unit .name").allTextContents();
  const listed = (...words) => wickJson("units", file, ...words).map(({ name }) => name);
  await withViewer(file, "page=units", async (page) => {
    await page.locator(".scroller").evaluate((list) => list.scrollTo(0, list.scrollHeight));
    await settled(page);
    const last = await names(page);
    assert.ok(last.length < 250);
    assert.deepEqual(last, listed().slice(-last.length));

    await click(page, page.getByRole("button", { name: "By time" }));
    assert.deepEqual((await names(page)).slice(0, 20), listed("--sort", "time", "-n", 20));

    for (const [text, count] of [
      ["TIER=optimised", "1,000 units"],
      ["method 99999", "1 unit"],
      ["nothing", "0 units"],
    ]) {
      await page.locator(".units input").fill(text);
      await settled(page);
      assert.equal(await page.locator(".units .toolbar .muted").textContent(), count);
    }
    assert.match(await page.locator(".units .message").textContent(), /No unit has “nothing”/);
  });
});

const julia = spawnSync(join(PROJECT, "scripts/julia"), ["1.12"], { encoding: "utf8" });
const skip = julia.status !== 0 && !process.env.WICK_REQUIRE_JULIA && "JULIA IS NOT TESTED";

test("follows the overview's finding to a Julia dispatch and its line", { skip }, async () => {
  const script = "examples/julia/dispatch_before.jl";
  process.env.JULIA_PKG_OFFLINE = "true";
  const file = record([julia.stdout.trim(), "--startup-file=no", join(PROJECT, script)]);
  const [site] = wickJson("top", file, "--of", "dispatch");
  assert.equal(site.line, lineWith(script, "kinetic(particle)::Float64"));
  await withViewer(file, "", async (page) => {
    await click(page, page.locator(".finding", { hasText: "dynamic calls of kinetic" }));
    assert.equal(stateOf(page).of, "dispatch");
    const rows = await page.locator(`[data-line="${site.line}"]`).allTextContents();
    assert.match(rows[0], /total \+= kinetic\(particle\)/);
    const count = site.count.toLocaleString("en-US");
    assert.ok(rows.some((row) => row.includes(count) && row.includes(site.label)));
  });
});

test("says that a recording was cut off", async () => {
  const whole = readFileSync(compilations(300));
  const file = join(FOLDER, "cut.wick");
  writeFileSync(file, whole.subarray(0, -10));
  await withViewer(file, "", async (page) => {
    assert.match(await page.locator("header .badge").textContent(), /cut off/);
    assert.ok(await page.locator(".card", { hasText: "Worth knowing" }).isVisible());
  });
});

test("has a dark theme and a key to the shortcuts", async () => {
  await withViewer(compilations(300), "", async (page) => {
    const textColour = () => page.evaluate(() => window.getComputedStyle(document.body).color);
    const light = await textColour();
    await page.keyboard.press("t");
    assert.notEqual(await textColour(), light);
    await page.keyboard.press("?");
    assert.match(await page.getByRole("dialog").textContent(), /Light or dark/);
  });
});

test("an exported page leads from the report to the holder, with no server", async () => {
  const file = compilations(300);
  const exported = join(FOLDER, "report.html");
  wick("export", file, "--format", "html", "-o", exported);
  await withPage(pathToFileURL(exported).href, async (page) => {
    assert.ok(await page.getByText(HUNGRIEST).first().isVisible());
    const size = printedSize(file, "--of", "peak");
    await click(page, page.locator(".figure", { hasText: size }));
    assert.ok((await page.locator(".peak-lane").textContent()).includes(size));
    assert.match(await page.locator(".site").first().textContent(), /9\.00 MiB.*build_graph/);
  });
});
