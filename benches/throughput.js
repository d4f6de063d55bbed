// 1,000 image questions against a server that takes 200 ms, from the page and from Inspect.
import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { prepareRun, timeBareLoop, timeRun } from "./support/calls.js";
import { questionBundle } from "./support/data.js";
import { megabytes, peer, reportTask, withSession } from "./support/session.js";
import { waitingServer } from "./support/waiting-server.js";

const [CALLS, LATENCY_MS] = [1000, 200];

async function inspect(folder, questions, atOnce) {
  const [list, logs] = [join(folder, "questions.json"), join(folder, "logs")];
  writeFileSync(list, JSON.stringify(questions));
  const seconds = Number(await peer("inspect_run.py", list, (await waitingServer(LATENCY_MS)).address, String(atOnce), logs));
  return { seconds, bytes: statSync(join(logs, readdirSync(logs)[0])).size };
}

async function exportSize(page) {
  await page.getByRole("link", { name: "Trocar home" }).click();
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "Save with frames" }).click()]);
  return statSync(await download.path()).size;
}

export async function throughput(report) {
  for (const [atOnce, slack] of [[6, 0.1], [32, 0.25]]) {
    await withSession(async (session) => {
      const { files, questions } = questionBundle(session.folder, CALLS);
      const server = await waitingServer(LATENCY_MS, atOnce > 6 && session.folder);
      await prepareRun(session, files, server, atOnce);
      await session.longestTask();
      const [seconds, longest] = [await timeRun(session, server, CALLS), await session.longestTask()];
      const [ideal, theirs] = [(Math.ceil(CALLS / atOnce) * LATENCY_MS) / 1000, await inspect(session.folder, questions, atOnce)];
      const lead = theirs.seconds / seconds;
      report(
        `1,000 image questions, ${atOnce} at a time`,
        `within ${100 * slack}% of ${ideal} s${atOnce > 6 ? ", and 5x Inspect" : ""}`,
        `${seconds.toFixed(1)} s (+${(100 * (seconds / ideal - 1)).toFixed(0)}%); Inspect ${theirs.seconds.toFixed(1)} s (${lead.toFixed(1)}x)`,
        seconds <= (1 + slack) * ideal && (atOnce <= 6 || lead >= 5),
      );
      if (atOnce <= 6) return;
      const size = Math.round(server.bytes / CALLS);
      const bare = await timeBareLoop(session, await waitingServer(LATENCY_MS, session.folder), CALLS, size, atOnce);
      report(`A bare loop of \`fetch\` with bodies of that size, ${Math.round(size / 1000)} kB`, "", `${bare.toFixed(1)} s`);
      reportTask(report, "that run", longest);
      const bytes = await exportSize(session.page);
      report("That run, exported with its 30 frames", "6 MB", `${megabytes(bytes, 1)}; Inspect's log ${megabytes(theirs.bytes, 1)}`, bytes <= 6e6);
    });
  }
}
