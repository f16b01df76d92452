import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "node:test";
import { draw, frame, texts, withGraph } from "./graph.js";

const MARKUP = [
  "</text></script><script>window.ran = 1</script>",
  "]]><script>window.ran = 1</script>",
  '"><image href="absent" onerror="window.ran = 1"/>',
  "&amp; &undefined; <!-- ' \\",
];

// Each name, and how it must read.
const NAMES = [
  ...MARKUP.map((name) => [name, name]),
  ["bell\x07 escape\x1b", "bell� escape�"],
  ["reversed\u202e", "reversed�"],
  [Buffer.from("stray\xff overlong\xc0\xbc cut\xe2", "latin1"), "stray� overlong�� cut�"],
  [Buffer.from("surrogate\xed\xa0\x80", "latin1"), "surrogate���"],
];

const EVERYTHING = MARKUP.join("");
const FIELDS = { file: EVERYTHING, module: EVERYTHING };
const ROWS = NAMES.map(([name], index) => [index + 1, name, 1, FIELDS]);
const CAPTIONS = { title: MARKUP[0], subtitle: MARKUP[1], notes: [...MARKUP, "\ufffe\uffff\x01"] };

test("hostile names and captions are text in a well-formed static picture", () =>
  withGraph(
    draw(
      ROWS.map((row) => [row[0], row[1], row[0] === NAMES.length ? 1 : 0]),
      CAPTIONS,
    ),
    async (page) => {
      assert.equal(await page.locator("parsererror, image").count(), 0);
      assert.equal(await page.locator("script").count(), 1);
      const shown = NAMES.map(([, expected]) => expected);
      assert.deepEqual(await texts(page, "#graph text"), ["all", ...shown]);
      const captions = [MARKUP[0], MARKUP[1], ...MARKUP, "���"];
      assert.deepEqual(await texts(page, "#title, #subtitle, .note"), captions);
    },
    { script: false },
  ));

test("hostile names run nothing when hovered over and zoomed into", () =>
  withGraph(draw(ROWS, CAPTIONS), async (page) => {
    for (const [, expected] of NAMES) {
      await frame(page, expected).hover();
      const card = [expected, EVERYTHING, `native · ${EVERYTHING}`];
      assert.deepEqual(await texts(page, "#tooltip div"), card);
      await frame(page, expected).click();
    }
    assert.equal(await page.evaluate(() => window.ran), undefined);
    assert.equal(await page.locator("script, image").count(), 1);
  }));
