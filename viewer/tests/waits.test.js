// Waits and I/O on the overview, the timeline and the profile.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { URLSearchParams } from "node:url";
import {
  answer,
  compile,
  FOLDER,
  lineWith,
  record,
  settled,
  wickJson,
  withViewer,
} from "./viewer.js";

const PROGRAM = "tests/programs/pooled.c";
const ROOT = { skip: process.getuid() !== 0 && "wakers and I/O need root" };
const LANE_MIDDLE = 30; // pixels from the top of a thread's track to its first lane

const pooled = (...options) => record([compile(PROGRAM), join(FOLDER, "log")], options);
const card = (page, title) => page.locator(".card", { has: page.getByText(title) });
const placeOf = (code) => `pooled.c:${lineWith(PROGRAM, code)}`;

test("the overview leaves idle workers out, and its link brings them back", () =>
  withViewer(pooled(), "", async (page) => {
    const waits = card(page, "Off-CPU time");
    assert.ok((await waits.innerText()).includes(placeOf("usleep(")));
    assert.ok(!(await waits.innerText()).includes(placeOf("pthread_cond_wait(")));
    await waits.getByText("of idle waiting").click();
    await settled(page);
    assert.ok((await page.locator(".sites").innerText()).includes(placeOf("pthread_cond_wait(")));
    await page.getByRole("button", { name: "Idle", exact: true }).click();
    await settled(page);
    assert.match(await page.locator(".flame .caveats").innerText(), /idle waiting in 4 threads/);
  }));

test("the lanes of waits add up to each thread's time off the CPU, at any width", () =>
  withViewer(pooled(), "page=timeline", async (page) => {
    const expected = wickJson("report", pooled()).threads;
    for (const columns of [3, 2000]) {
      const { threads } = await answer(page, `tracks?columns=${columns}`);
      for (const { tid, off_cpu_ns } of expected) {
        const times = threads.find((thread) => thread.tid === tid).lanes[0]?.time ?? [];
        const total = times.reduce((sum, time) => sum + time, 0);
        assert.equal(total, off_cpu_ns);
      }
      const last = threads.slice(-4).map(({ name }) => name);
      assert.deepEqual(last, Array(4).fill("worker"));
    }
  }));

test("a click on a wait shows its stack, and Wakers who ended it", ROOT, () =>
  withViewer(pooled(), "page=timeline", async (page) => {
    const { end } = await answer(page, "recording");
    const { threads, texts } = await answer(page, "tracks?columns=1000");
    const [lane] = threads[0].lanes;
    const times = lane.time.map((time, row) => (texts[lane.detail[row]] === "logger" ? time : 0));
    const row = times.indexOf(Math.max(...times));
    const box = await page.locator(".thread canvas").first().boundingBox();
    const x = box.x + ((lane.start[row] + lane.end[row]) / 2 / end) * box.width;
    await page.mouse.click(x, box.y + LANE_MIDDLE);
    await page.getByRole("button", { name: "Wakers" }).click();
    await settled(page);
    const state = Object.fromEntries(new URLSearchParams(page.url().split("#")[1]));
    assert.deepEqual(
      [state.of, Number(state.thread), Number(state.from), Number(state.to)],
      ["off-cpu", threads[0].tid, lane.start[row], lane.end[row]],
    );
    assert.match(await page.locator(".sites .waker").first().innerText(), /in logger/);
    await page.getByPlaceholder("Search frames").fill("[woken by logger]");
    await page.getByText("Matched 100.0%").waitFor();
  }),
);

test("I/O has a card and a lane, and a long label leaves the line in sight", ROOT, () => {
  const log = join(FOLDER, "long".repeat(50));
  const file = record([compile(PROGRAM), log], ["--only", "io"]);
  return withViewer(file, "", async (page) => {
    const row = card(page, "Disk I/O").locator(".row", { hasText: "fsync" }).first();
    const place = row.locator(".place");
    assert.equal(await place.innerText(), placeOf("fsync("));
    assert.ok(await place.evaluate((element) => element.scrollWidth <= element.clientWidth));
    const [outer, inner] = [await row.boundingBox(), await place.boundingBox()];
    assert.ok(inner.x + inner.width <= outer.x + outer.width);
    const { threads } = await answer(page, "tracks?columns=10");
    const bytes = threads
      .filter(({ name }) => name === "logger")
      .map(({ lanes }) => lanes[0].bytes.reduce((sum, size) => sum + size));
    assert.deepEqual(bytes, Array(5).fill(4096));
  });
});
