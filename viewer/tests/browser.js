// The system's Chromium, and the build that is under test.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { after } from "node:test";
import { fileURLToPath, URL } from "node:url";
import { chromium } from "playwright-core";

// npm runs scripts in viewer/, but a relative build folder is meant from the project's root.
export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
export const BUILD = resolve(PROJECT, process.env.WICK_BUILD ?? "build");

function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  const found = ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(existsSync);
  return process.env.WICK_CHROMIUM ?? found ?? assert.fail("install Chromium or set WICK_CHROMIUM");
}

// The tests of a file share one browser, and each page has a context of its own.
let launched;
after(async () => (await launched)?.close());

export async function newPage(options) {
  launched ??= chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-gpu", "--disable-quic"],
  });
  const page = await (await launched).newPage(options);
  page.setDefaultTimeout(120_000);
  return page;
}
