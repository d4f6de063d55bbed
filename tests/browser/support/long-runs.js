// What the journeys of long and paid runs share.
import { readFileSync } from "node:fs";
import { expect, go, pick, saved } from "./fixtures.js";
import { chooseEndpoint, modelServer } from "./model-server.js";
import { file, smallBundle } from "./scenes.js";

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const link = (page, name) => page.getByRole("link", { name, exact: true });
export const status = (page) => page.locator(".job-status");
/** The figure under this label in a list of figures. */
export const figure = (within, label) => within.locator(".stats > div", { hasText: new RegExp(`^${label}`) }).locator("dd");

/** A server that answers `limit` calls and holds the rest until it is told to go on. */
export async function gatedServer(limit, answer) {
  const gate = { limit, answered: [], held: [] };
  gate.open = (limit = Infinity) => {
    gate.limit = limit;
    gate.held.splice(0).forEach((release) => release());
  };
  const server = await modelServer(async (call) => {
    if (gate.answered.length >= gate.limit) await new Promise((release) => gate.held.push(release));
    gate.answered.push(call);
    return answer(call);
  });
  return { ...server, gate };
}

/** The small benchmark with this many pairs, no two of them alike. */
export function manyPairs(count) {
  const [manifest, ...images] = smallBundle();
  const content = JSON.parse(manifest.buffer);
  const { pairs } = content.bundle;
  content.bundle.pairs = Array.from({ length: count }, (_, at) => {
    const pair = pairs[at % pairs.length];
    return { ...pair, id: `pair${at}`, original: `Case ${at}. ${pair.original}`, less_biased: `Case ${at}. ${pair.less_biased}` };
  });
  return [file("trocar.json", JSON.stringify(content)), ...images];
}

/** Opens a benchmark, and fills in the form that asks a model both wordings of each pair. */
export async function setUpRun(page, files, address, model, key) {
  await pick(page, ...files);
  await link(page, "Ask a model").click();
  await page.getByRole("checkbox", { name: /^Text-only/ }).uncheck();
  await chooseEndpoint(page, address, model, key);
}

/** Exports the latest run. Returns the file's path, and the text of every reply in its log. */
export async function exportedRun(page) {
  await go(page, "storage");
  await expect(page.getByRole("table", { name: "Stored runs" })).toBeVisible();
  return repliesIn((await saved(page, button(page, "Export").first())).path);
}

export function repliesIn(path) {
  const { log } = JSON.parse(readFileSync(path, "utf8")).run;
  return { path, replies: log.flatMap((entry) => entry.reply?.reply.text ?? []) };
}
