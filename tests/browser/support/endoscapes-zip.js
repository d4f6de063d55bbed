// Writes a zip of the official Endoscapes download's size and shape: 6.3 GB, ZIP64, 160,001 entries, most of them links.
// Its labels are made up. Frames that no label names are holes in a sparse file, so it takes seconds and little disk.
import { closeSync, openSync, writeSync } from "node:fs";
import { crc32, deflateRawSync } from "node:zlib";
import { PNG } from "pngjs";

const [BYTES, ENTRIES, FRAMES, VIDEOS] = [6_285_499_749, 160_001, 58_813, 201];
const CLASSES = ["cystic_plate", "calot_triangle", "cystic_artery", "cystic_duct", "gallbladder", "tool"];

/** Little-endian numbers, each given as `[size in bytes, value]`. */
function fields(...all) {
  const bytes = Buffer.alloc(all.reduce((sum, [size]) => sum + size, 0));
  all.reduce((at, [size, value]) => (bytes.writeUIntLE(value, at, Math.min(size, 6)), at + size), 0);
  return bytes;
}

class Zip {
  contents = [];
  at = 0;

  constructor(path) {
    this.file = openSync(path, "w");
  }

  write(...parts) {
    const bytes = Buffer.concat(parts);
    this.at += writeSync(this.file, bytes, 0, bytes.length, this.at);
  }

  /** `content` is bytes, or `{ length, crc }` for that many zeros. */
  add(path, content, { isLink = false, deflate = false } = {}) {
    const [name, isHole] = [Buffer.from(`endoscapes/${path}`), !Buffer.isBuffer(content)];
    const packed = deflate ? deflateRawSync(content, { level: 1 }) : content;
    const crc = isHole ? content.crc : crc32(content);
    const shared = fields([2, 45], [2, 0], [2, deflate ? 8 : 0], [4, 0x210000], [4, crc], [4, packed.length], [4, content.length], [2, name.length]);
    const mode = (isLink ? 0o120777 : 0o100644) * 0x10000;
    const rest = fields([2, 12], [6, 0], [4, mode], [4, 0xffffffff]);
    this.contents.push(Buffer.concat([fields([4, 0x02014b50], [2, 0x032d]), shared, rest, name, fields([2, 1], [2, 8], [8, this.at])]));
    this.write(fields([4, 0x04034b50]), shared, fields([2, 0]), name, ...(isHole ? [] : [packed]));
    if (isHole) this.at += content.length;
  }

  close() {
    const [start, count] = [this.at, this.contents.length];
    this.write(Buffer.concat(this.contents));
    const end = this.at;
    this.write(fields([4, 0x06064b50], [8, 44], [2, 45], [2, 45], [8, 0], [8, count], [8, count], [8, end - start], [8, start]));
    this.write(fields([4, 0x07064b50], [4, 0], [8, end], [4, 1]), fields([4, 0x06054b50], [4, 0]), Buffer.alloc(12, 255), Buffer.alloc(2));
    closeSync(this.file);
  }
}

function coco(frames) {
  const images = frames.map(({ name, id, video, votes, isVoted }) => (
    { file_name: name, height: 480, width: 854, id, ds: votes, video_id: video, frame_id: null, is_ds_keyframe: isVoted }
  ));
  const annotations = frames.filter(({ isBoxed }) => isBoxed).flatMap(({ id }) => [2, 3, 4, 5, 6].map((kind) => (
    { id: id * 10 + kind, image_id: id, category_id: kind, bbox: [120 * kind, 100, 100, 200], area: 20_000, iscrowd: 0 }
  )));
  return JSON.stringify({ images, annotations, categories: CLASSES.map((name, at) => ({ id: at + 1, name })) });
}

function classMask() {
  const data = Buffer.alloc(854 * 480);
  for (let y = 100; y < 300; y++) for (let kind = 2; kind <= 6; kind++) data.fill(kind, y * 854 + 120 * kind, y * 854 + 120 * kind + 100);
  return PNG.sync.write({ width: 854, height: 480, data }, { colorType: 0, inputColorType: 0 });
}

/** `jpeg` is 854 x 480, and stands for every labelled frame. The real download has 11,090 of those and 493 masks. */
export function writeEndoscapesZip(path, jpeg, { labelled = 11_090, masks = 493 } = {}) {
  let voted = 0;
  const frames = Array.from({ length: FRAMES }, (_, at) => {
    const [video, number] = [1 + (at % VIDEOS), 25 * Math.floor(at / VIDEOS)];
    const isVoted = number % 125 === 0 && voted++ < labelled;
    const split = video <= 120 ? "train" : video <= 161 ? "val" : "test";
    const votes = [0, 1, 2].map((bit) => (at >> bit) & 1);
    return { name: `${video}_${number}.jpg`, id: video * 1e6 + number, video, number, split, votes, isVoted, isBoxed: isVoted && number % 750 === 0 };
  });
  const zip = new Zip(path);
  const text = (name, content) => zip.add(name, Buffer.from(content), { deflate: true });
  const link = (folder, { split, name }) => zip.add(`${folder}/${name}`, Buffer.from(`../${split}/${name}`), { isLink: true });

  const length = Math.floor((BYTES - 30e6 - labelled * jpeg.length) / (FRAMES - labelled));
  const hole = { length, crc: crc32(Buffer.alloc(length)) };
  // Bytes after a JPEG's end change its hash and not its picture.
  for (const { split, name, isVoted } of frames) zip.add(`${split}/${name}`, isVoted ? Buffer.concat([jpeg, Buffer.from(name)]) : hole);
  for (const folder of ["train", "val", "test", "all"]) {
    const own = frames.filter(({ split }) => folder === split || folder === "all");
    text(`${folder}/annotation_coco_vid.json`, coco(own));
    text(`${folder}/annotation_ds_coco.json`, coco(own.filter(({ isVoted }) => isVoted)));
    text(`${folder}/annotation_coco.json`, coco(own.filter(({ isBoxed }) => isBoxed)));
    text(`${folder}_vids.txt`, [...new Set(own.map(({ video }) => video.toExponential(18)))].join("\n"));
  }
  const rows = frames.map(({ video, number, votes, isVoted }) => {
    const raters = Array(3).fill(isVoted ? `"[${votes.join(", ")}]"` : "");
    return [video, number, 0, ...votes, isVoted ? "True" : "False", ...raters, "", ""].join();
  });
  const header = "vid,frame,avg_cvs,C1,C2,C3,is_ds_keyframe,cvs_annotator_1,cvs_annotator_2,cvs_annotator_3,mask_path,label_path";
  text("all_metadata.csv", [header, ...rows].join("\n"));
  text("README.md", "Made up for a test.");
  const mask = classMask();
  for (const frame of frames.filter(({ isBoxed }) => isBoxed).slice(0, masks)) {
    zip.add(`semseg/${frame.name.replace("jpg", "png")}`, mask);
    link(`${frame.split}_seg`, frame);
  }
  frames.forEach((frame) => link("all", frame));
  frames.slice(0, ENTRIES - zip.contents.length).forEach((frame, at) => link(at % 3 ? "25/train_0" : "12_5/train_0", frame));
  zip.close();
}

/** A JPEG of about the size of a real frame, which the browser paints and encodes. */
export async function frameJpeg(page) {
  const address = await page.evaluate(() => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 854, height: 480 });
    const pen = canvas.getContext("2d");
    for (let at = 0; at < 9_000; at++) {
      pen.fillStyle = `hsl(${(at * 7) % 40} 50% ${20 + ((at * 13) % 45)}%)`;
      pen.beginPath();
      pen.arc((at * 263) % 857, (at * 151) % 487, 20 - at / 600, 0, 7);
      pen.fill();
    }
    return canvas.toDataURL("image/jpeg", 0.85);
  });
  return Buffer.from(address.split(",")[1], "base64");
}
