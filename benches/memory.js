// Memory over a long run, and over a long look at frames.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { prepareRun, timeRun } from "./support/calls.js";
import { frameFiles, questionBundle } from "./support/data.js";
import { median, withSession } from "./support/session.js";
import { waitingServer } from "./support/waiting-server.js";

/** Flat: the medians of the last four fifths of the work lie within this. The first fifth is the warm-up. */
const FLAT_BYTES = 50e6;

function reportGrowth(report, work, samples) {
  const fifth = (at) => median(samples.slice((at * samples.length) / 5, ((at + 1) * samples.length) / 5));
  const fifths = [1, 2, 3, 4].map(fifth);
  const isFlat = Math.max(...fifths) - Math.min(...fifths) <= FLAT_BYTES;
  report(work, "flat", `${fifths.map((bytes) => Math.round(bytes / 1e6)).join(", ")} MB`, isFlat);
}

async function longRun(session, report) {
  const [calls, server] = [10_000, await waitingServer(20)];
  await prepareRun(session, questionBundle(session.folder, calls).files, server, 6);
  reportGrowth(report, "Memory over a 10,000-call run", (await session.sampled(() => timeRun(session, server, calls))).samples);
}

async function longLook(session, report) {
  const [count, real] = [2000, frameFiles().map((path) => readFileSync(path))];
  const frames = Array.from({ length: count }, (_, at) => {
    // Bytes after a JPEG's end make it another file with the same picture.
    writeFileSync(join(session.folder, `source${at}.jpg`), Buffer.concat([real[at % real.length], Buffer.from(String(at))]));
    return join(session.folder, `source${at}.jpg`);
  });
  await session.open(questionBundle(session.folder, 2, frames).files, ".tile img");
  await session.page.getByRole("region", { name: "Storing images" }).waitFor({ state: "hidden" });
  await session.page.locator(".tile").first().click();
  await session.page.locator(".viewer[data-ready=true]").waitFor();
  const look = () => session.page.evaluate(async (count) => {
    const frame = () => new Promise(requestAnimationFrame);
    for (let seen = 1; seen < count; seen++) {
      const before = location.hash;
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
      await frame();
      if (location.hash === before) throw new Error(`No frame follows the ${seen}th.`);
      while (!document.querySelector(".viewer[data-ready=true]")) await frame();
    }
  }, count);
  reportGrowth(report, "Memory over 2,000 frames viewed", (await session.sampled(look)).samples);
}

export async function memory(report) {
  for (const work of [longRun, longLook]) await withSession((session) => work(session, report));
}
