// What wick exports for speedscope, as speedscope itself shows it.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { URL } from "node:url";
import { newPage } from "./browser.js";
import { FOLDER, wick } from "./viewer.js";

const SPEEDSCOPE = new URL("../node_modules/speedscope/dist/release/index.html", import.meta.url);

test("speedscope gives each function the total and own weight that it had", async () => {
  writeFileSync(join(FOLDER, "in"), "main 5\nmain;parse;grow 20\nmain;emit 35\nmain;emit;grow 40\n");
  wick("export", "in", "--format", "speedscope", "-o", "out.speedscope.json");
  const page = await newPage();
  await page.goto(SPEEDSCOPE.href);
  await page.setInputFiles("input[type=file]", join(FOLDER, "out.speedscope.json"));
  await page.getByText("Sandwich").click();
  await page.getByText("parse").waitFor();
  const rows = await page.locator("tr:has(td)").allInnerTexts();
  assert.deepEqual(
    rows.map((row) => row.replace(/\(.*?\)/g, "").trim().split(/\s+/).join(" ")),
    ["60 60 grow", "75 35 emit", "100 5 main", "20 0 parse"],
  );
});
