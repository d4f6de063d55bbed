// A small benchmark of flat colours, for journeys that need no real data.
import { PNG } from "pngjs";

const TOOLS = [["grasper", "retract"], ["hook", "dissect"]];

export function file(name, content) {
  return { name, mimeType: "application/octet-stream", buffer: Buffer.from(content) };
}

/** Sixteen frames from eight videos, with one boxed tool and one Action pair each. */
export function smallBundle() {
  const bundle = { id: "small", title: "Small", synthetic: true, frames: {}, pairs: [] };
  const images = [];
  for (let index = 0; index < 16; index++) {
    const [name, [tool, action]] = [`scene${index}.png`, TOOLS[index % 2]];
    const image = new PNG({ width: 320, height: 180 });
    for (let at = 0; at < 320 * 180; at++) image.data.set([90, 40 + 10 * index, (at % 320) / 2, 255], 4 * at);
    images.push(file(name, PNG.sync.write(image)));
    const bounds = { x: 40 + 5 * index, y: 50, width: 90, height: 60 };
    bundle.frames[name] = { video: `v${index >> 1}`, split: "test", regions: [{ id: "tool", class: tool, kind: "tool", bounds }] };
    bundle.pairs.push({
      id: `pair${index}`, set: "test", frame: name, task: "Action", cue: { kind: "box", target: { region: "tool" } },
      original: `What is the ${tool} in the red box doing?`, less_biased: "What is the tool in the red box doing?", answer: action,
    });
  }
  return [file("trocar.json", JSON.stringify({ format: "trocar-bundle", version: 1, bundle })), ...images];
}

/** A model that only reads the question. */
export function fromWording({ text }) {
  return text.includes("hook") ? "It is dissecting." : "It is retracting.";
}

/** The same frames with CVS votes: twelve to take exemplars from, and four to judge. */
export function smallCvsBundle() {
  const [manifest, ...images] = smallBundle();
  const content = JSON.parse(manifest.buffer);
  content.bundle.cvs = Object.entries(content.bundle.frames).map(([name, frame], index) => {
    const pattern = ["000", "111", "110", "001"][index % 4];
    frame.split = index < 12 ? "train" : "test";
    frame.votes = Object.fromEntries([...pattern].map((label, at) => [`C${at + 1}`, { raters: Array(3).fill(label === "1") }]));
    return { id: name, set: frame.split, frame: name };
  });
  return [file(manifest.name, JSON.stringify(content)), ...images];
}
