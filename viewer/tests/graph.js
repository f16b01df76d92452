// Draws trees with the C fixture program and opens the pictures in the system's Chromium.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { BUILD, newPage } from "./browser.js";

// The graph's width between the margins of a picture of the default size.
export const GRAPH_WIDTH = 1160;
export const MILLISECOND = 1e6;

export const FIXTURE = join(BUILD, "tests/unit/svg/svg_fixture");

// A row is [depth, name, self weight, other fields], in preorder; the root's children have depth 1.
function encodeRow([depth, name, self = 0, fields = {}]) {
  const { count = self ? 1 : 0, type = "native", line = 0, file = "", module = "" } = fields;
  const numbers = `${depth}\t${self}\t${count}\t${type}\t${line}\t`;
  return Buffer.concat([numbers, name, `\t${file}\t${module}\n`].map((part) => Buffer.from(part)));
}

export function draw(rows, options = {}) {
  const { unit = "nanoseconds", width = 0, direction = "bottom-up" } = options;
  const { title = "Title", subtitle = "Subtitle", notes = [] } = options;
  assert.ok(existsSync(FIXTURE), `no ${FIXTURE}: build with -DWICK_TESTS=ON and set WICK_BUILD`);
  return execFileSync(FIXTURE, [unit, String(width), direction, title, subtitle, ...notes], {
    input: Buffer.concat(rows.map(encodeRow)),
    maxBuffer: Infinity,
  });
}

// Runs `action` on a page that shows the picture, and fails on any script error or request.
export async function withGraph(picture, action, { script = true } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "wick-svg-"));
  const url = pathToFileURL(join(folder, "graph.svg"));
  writeFileSync(url, picture);
  const viewport = { width: 1280, height: 800 };
  const page = await newPage({ viewport, javaScriptEnabled: script });
  try {
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("request", (request) => request.url() !== url.href && problems.push(request.url()));
    await page.goto(url.href);
    if (script) await page.waitForSelector("#graph .frame");
    const result = await action(page);
    assert.deepEqual(problems, []);
    return result;
  } finally {
    await page.close();
    rmSync(folder, { recursive: true });
  }
}

export function frame(page, label) {
  return page.locator("#graph g", { has: page.getByText(label, { exact: true }) });
}

export function texts(page, selector) {
  return page.locator(selector).allTextContents();
}

// Allows for the gap of one pixel between frames.
export async function assertShare(locator, share) {
  const { width } = await locator.locator("rect").boundingBox();
  assert.ok(Math.abs(width - share * GRAPH_WIDTH) <= 2, `${width} pixels for a share of ${share}`);
}

export async function searchFor(page, query) {
  await page.keyboard.press("Control+f");
  await page.keyboard.insertText(query);
  return page.textContent("#matched");
}
