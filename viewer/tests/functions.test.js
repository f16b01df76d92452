// The page of a function's instructions, against `wick annotate --json` and the program's logic.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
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

const COUNTED = ["look_up", "interpret", "sieve"].flatMap((name) => ["--instructions", name]);
const shapes = () => record([compile("tests/programs/flow_shapes.c"), 5493, "spin"], COUNTED);
const annotated = (name) => wickJson("annotate", shapes(), name);
const at = (name) => `page=functions&function=${name}`;
const withCommas = (count) => count.toLocaleString("en-US");
const squeezed = (text) => text.replace(/\s+/g, " ").trim();

function shownRows(page) {
  return page.locator(".is-instruction").evaluateAll((rows) =>
    rows.map((row) => ({
      index: Number(row.dataset.index),
      cost: row.querySelector(".cost").textContent,
      text: row.querySelector(".text").textContent,
      remark: row.querySelector(".remark")?.textContent ?? "",
      isDimmed: row.classList.contains("idle"),
    })),
  );
}

function checkCounts(shown, truth) {
  assert.ok(shown.length > 10);
  for (const { index, cost, text, remark, isDimmed } of shown) {
    const { count, flow, taken, text: trueText } = truth[index];
    assert.deepEqual([cost, squeezed(text)], [withCommas(count), squeezed(trueText)]);
    assert.equal(isDimmed, count === 0);
    if (flow !== "branch" || !count) continue;
    const ratio = `${withCommas(taken)} : ${withCommas(count - taken)}`;
    const ending = taken === count ? "always taken" : taken ? ratio : "never taken";
    assert.ok(remark.endsWith(ending), `${remark} ends in ${ending}`);
  }
}

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
  await settled(page);
}

const chosen = async (page) =>
  Number(await page.locator('[aria-selected="true"]').getAttribute("data-index"));

test("leads from the dominant path on the overview to the counts that prove it", async () => {
  const truth = annotated("look_up");
  await withViewer(shapes(), "", async (page) => {
    const finding = page.locator(".finding.path", { hasText: "look_up" });
    assert.match(await finding.textContent(), /5,487 of 5,493 calls/);
    await finding.click();
    await settled(page);
    assert.match(await page.locator(".path-finding").textContent(), /^5,487 of 5,493 calls/);
    const shown = await shownRows(page);
    assert.equal(shown.length, truth.length);
    checkCounts(shown, truth);
    const source = await page.locator(".is-source.idle .text").allTextContents();
    assert.ok(source.includes('fputs("<b>never</b>\\n", stderr);'));
    const jumps = truth.filter(({ targets }) => targets?.some(({ offset }) => offset !== null));
    assert.equal(await page.locator(".arrows path").count(), jumps.length);

    await page.getByRole("button", { name: "What ran" }).click();
    const ran = [...truth.keys()].filter((index) => truth[index].count);
    assert.deepEqual((await shownRows(page)).map(({ index }) => index), ran);
    const names = await page.locator(".function-list .name").allTextContents();
    assert.deepEqual(names.slice(0, 4), ["sieve", "interpret", "look_up", "spin"]);
  });
});

test("follows the hot path and a jump table by keyboard, and goes back", async () => {
  const truth = annotated("interpret");
  const jump = truth.findIndex(({ flow }) => flow === "indirect");
  const commonest = truth[jump].targets.find(({ count }) => count === 6 * 5493);
  const target = truth.findIndex(({ offset }) => offset === commonest.offset);
  await withViewer(shapes(), at("interpret"), async (page) => {
    await page.locator(`.is-instruction[data-index="${jump - 1}"]`).click();
    await press(page, "ArrowDown", "Enter");
    assert.equal(await chosen(page), target);
    assert.match(await page.locator(".code-view output").textContent(), /Ran: 32,958 times/);
    await page.goBack();
    assert.equal(await chosen(page), jump);
    await press(page, "g", "j");
    assert.equal(await chosen(page), target);
    await press(page, "]");
    assert.equal(await page.locator(".code-view h1").textContent(), "look_up");
  });
});

test("links the listing and the graph both ways in 10,000 instructions", async () => {
  const truth = annotated("sieve");
  assert.ok(truth.length > 10_000);
  const far = truth.findLastIndex(({ flow, count }) => flow === "branch" && count);
  await withViewer(shapes(), `${at("sieve")}&at=${far}`, async (page) => {
    const shown = await shownRows(page);
    assert.ok(shown.length < 400 && shown.some(({ index }) => index === far));
    checkCounts(shown, truth);
    const { x, y, width, height } = await page.locator(".flow-graph").boundingBox();
    await press(page, "z");
    await page.locator(".code-view .listing").evaluate((listing) => (listing.scrollTop = 0));
    await page.mouse.move(x + width / 2, y + height / 2);
    const tooltip = await page.locator(".tooltip").textContent();
    assert.ok(tooltip.includes(`Ran${withCommas(truth[far].count)} time`), tooltip);
    await page.mouse.down();
    await page.mouse.move(x + width / 2 + 200, y + height / 2 + 100);
    await page.mouse.up();
    assert.equal(stateOf(page).at, String(far), "a drag chooses nothing");
    await page.mouse.click(x + width / 2 + 200, y + height / 2 + 100);
    const first = await chosen(page);
    assert.ok(first < far && truth.slice(first, far).every(({ targets }) => !targets));
  });
});

test("opens a sampled function from the table of sites, with its shares", async () => {
  const truth = annotated("spin");
  await withViewer(shapes(), "page=timeline&of=cpu", async (page) => {
    await page.locator(".site", { hasText: "spin" }).first().click();
    await page.getByRole("button", { name: "Instructions of spin" }).click();
    await settled(page);
    const shown = await shownRows(page);
    assert.equal(shown.length, truth.length);
    for (const { index, cost } of shown) {
      const percent = Number(cost.replace(/[<>%]/g, ""));
      assert.ok(Math.abs(percent - 100 * truth[index].share) < 0.11, cost);
    }
    await page.getByRole("button", { name: "Intel" }).click();
    await settled(page);
    assert.ok((await shownRows(page)).every(({ text }) => !text.includes("%")));
  });
});

test("exports the counts without the source, and says when a function is absent", async () => {
  const file = join(FOLDER, "functions.html");
  wick("export", shapes(), "--format", "html", "-o", file);
  assert.ok(!readFileSync(file, "utf8").includes("cached_page"));
  await withPage(`${pathToFileURL(file)}#${at("interpret")}`, async (page) => {
    checkCounts(await shownRows(page), annotated("interpret"));
    assert.match(await page.locator(".code-view .flame-foot").textContent(), /no source text/);
    await page.evaluate(() => (window.location.hash = "page=functions&code=99999"));
    await page.getByText("left out of the exported page").waitFor();
  });
});
