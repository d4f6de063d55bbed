// The benchmarks' inputs: the reference data, and larger copies of it.
import { copyFileSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { DATA } from "../../tests/browser/support/fixtures.js";

const filesIn = (folder) => readdirSync(join(DATA, folder), { recursive: true }).sort().map((name) => join(DATA, folder, name));
const rowsOf = (path) => readFileSync(path, "utf8").trim().split("\n").map((line) => JSON.parse(line));

/** The original side, then the less-biased one. */
export const llavaFiles = () => filesIn("surgcheck/predictions/llava-finetuned");
export const checkFiles = () => filesIn("made/cvs-checks");
export const frameFiles = () => filesIn("surgcheck/frames").filter((path) => path.endsWith(".jpg"));

/** Writes JSON Lines files again into `folder` with each row so many times. `vary` makes a copy a row of its own. */
export function multiplied(paths, times, folder, vary) {
  return paths.map((path) => {
    const [rows, copy] = [rowsOf(path), join(folder, basename(path))];
    const lines = Array.from({ length: times }, (_, time) => rows.map((row) => JSON.stringify(vary(row, time))).join("\n"));
    writeFileSync(copy, lines.join("\n"));
    return copy;
  });
}

/** The same question about a later frame of the same video. */
export function laterFrame(row, time) {
  const later = (name) => name.replace(/_(\d+)/, (_, number) => `_${Number(number) + 1e6 * time}`);
  return { ...row, image: later(row.image), ori_img_tag: later(row.ori_img_tag) };
}

/** A bundle of so many distinct questions, two to a pair, on these frames. Returns its files and the questions. */
export function questionBundle(folder, count, frames = frameFiles()) {
  const name = (at) => `frame${at % frames.length}.jpg`;
  const images = frames.map((path, at) => (copyFileSync(path, join(folder, name(at))), join(folder, name(at))));
  const pairs = Array.from({ length: count / 2 }, (_, at) => ({
    id: `pair${at}`, set: "test", frame: name(at), task: "Action", answer: "retract",
    original: `Case ${at}: what is the grasper doing?`, less_biased: `Case ${at}: what is the tool doing?`,
  }));
  const bundle = { id: "bench", title: "Bench", frames: Object.fromEntries(frames.map((_, at) => [name(at), { video: `v${at % 40}` }])), pairs };
  writeFileSync(join(folder, "trocar.json"), JSON.stringify({ format: "trocar-bundle", version: 1, bundle }));
  const questions = pairs.flatMap(({ frame, original, less_biased, answer }) => (
    [original, less_biased].map((question) => ({ image: join(folder, frame), question, answer }))
  ));
  return { files: [join(folder, "trocar.json"), ...images], questions };
}
