// A zip of the size and shape of Endoscapes' download.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { frameJpeg, writeEndoscapesZip } from "../tests/browser/support/endoscapes-zip.js";
import { megabytes, reportTask, withSession } from "./support/session.js";

export const archive = (report) => withSession(async (session) => {
  const path = join(session.folder, "endoscapes.zip");
  writeEndoscapesZip(path, await frameJpeg(session.page));
  // A download has reached the disk by the time it is opened. Until then the database's writes would wait behind it.
  execFileSync("sync", [path]);
  await session.longestTask();
  const { result, peak } = await session.sampled(() => session.open([path], ".tile img"));
  report("A 6.3 GB zip of 160,001 entries, to the first frame", "5 s and 500 MB", `${(result / 1000).toFixed(1)} s and ${megabytes(peak)}`, result <= 5000 && peak <= 500e6);
  reportTask(report, "that import", await session.longestTask());
});
