// Records small programs, serves them with `wick view`, and opens the page in Chromium.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, parse, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { URLSearchParams } from "node:url";
import { BUILD, newPage, PROJECT } from "./browser.js";

const WICK = join(BUILD, "wick");

// For whatever a test writes. It is removed after the file's tests.
export const FOLDER = mkdtempSync(join(tmpdir(), "wick-viewer-"));

const servers = [];
after(async () => {
  const running = servers.filter((server) => server.kill());
  await Promise.all(running.map((server) => once(server, "exit")));
  rmSync(FOLDER, { recursive: true });
});

function run(program, words) {
  const options = { cwd: FOLDER, encoding: "utf8", maxBuffer: Infinity, stdio: "pipe" };
  return execFileSync(program, words.map(String), options);
}

// The standard output of a command, such as wick("flame", file, "-o", "-").
export const wick = (...words) => run(WICK, words);
export const wickJson = (...words) => JSON.parse(wick(...words, "--json"));

// Makes each thing once for the tests of a file.
const made = new Map();
function remembered(key, make) {
  const text = JSON.stringify(key);
  if (!made.has(text)) made.set(text, make());
  return made.get(text);
}

export function lineWith(file, text) {
  const lines = readFileSync(join(PROJECT, file), "utf8").split("\n");
  return lines.findIndex((line) => line.includes(text)) + 1;
}

// Compiles a C file, whose path is absolute or from the project's root. Returns the program.
export function compile(source, flags = []) {
  return remembered(["compile", source, flags], () => {
    const program = join(mkdtempSync(join(FOLDER, "program-")), parse(source).name);
    const common = ["-O1", "-g", "-pthread", "-D_GNU_SOURCE", `-I${join(PROJECT, "include")}`];
    run("cc", [...common, resolve(PROJECT, source), ...flags, "-o", program]);
    return program;
  });
}

// Returns the recording of a command, as in record([compile("a.c"), "mode"], ["--only", "heap"]).
export function record(command, options = []) {
  return remembered(["record", command, options], () => {
    const file = join(mkdtempSync(join(FOLDER, "recording-")), "profile.wick");
    wick("record", "-o", file, ...options, "--", ...command);
    return file;
  });
}

// Resolves to the URL of `wick view`, which runs until the file's tests have ended.
export function serve(file, options = []) {
  return remembered(["serve", file, options], async () => {
    const server = spawn(WICK, ["view", file, "--no-open", ...options], { stdio: "pipe" });
    servers.push(server);
    let messages = "";
    server.stderr.on("data", (text) => (messages += text));
    for await (const url of createInterface({ input: server.stdout })) return url;
    return assert.fail(`wick view printed no URL: ${messages}`);
  });
}

export const answer = (page, path) =>
  page.evaluate(async (url) => (await window.fetch(url)).json(), `api/${path}`);
export const stateOf = (page) => Object.fromEntries(new URLSearchParams(page.url().split("#")[1]));

// Waits until the page has started, and has drawn frames with no part waiting for an answer.
export async function settled(page) {
  await page.waitForSelector("body > :not(noscript, script)", { state: "attached" });
  await page.evaluate(async () => {
    for (let quietFrames = 0; quietFrames < 3; ) {
      await new Promise((drawn) => window.requestAnimationFrame(drawn));
      quietFrames = document.querySelector('[aria-busy="true"]') ? 0 : quietFrames + 1;
    }
  });
}

// Runs `action` on the settled page at `url`. Fails on a script error, on a breach of the content
// security policy, and on a request for anything else than the page's own files and endpoints.
// `options` are those of Playwright's newPage, such as colorScheme.
export async function withPage(url, action, options = {}) {
  const page = await newPage({ viewport: { width: 1440, height: 900 }, ...options });
  const base = url.split("#")[0];
  try {
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.stack));
    page.on("request", (request) => request.url().startsWith(base) || problems.push(request.url()));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) problems.push(message.text());
    });
    await page.goto(url);
    await settled(page);
    assert.deepEqual(problems, []);
    const result = await action(page);
    assert.deepEqual(problems, []);
    return result;
  } finally {
    await page.close();
  }
}

// The same for a recording, at a fragment such as "page=timeline&of=peak". `view` has the options
// of `wick view`.
export async function withViewer(file, fragment, action, { view = [], ...options } = {}) {
  return withPage(`${await serve(file, view)}#${fragment}`, action, options);
}
