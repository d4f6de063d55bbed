// Reads the zips that the page exports.
import { readFileSync } from "node:fs";
import { inflateRawSync } from "node:zlib";

/** Each entry's bytes, by name. */
export function unzip(path) {
  const [zip, entries] = [readFileSync(path), new Map()];
  const end = zip.lastIndexOf("PK\x05\x06");
  for (let at = zip.readUInt32LE(end + 16); zip.toString("latin1", at, at + 4) === "PK\x01\x02"; ) {
    const [name, extra, comment] = [28, 30, 32].map((field) => zip.readUInt16LE(at + field));
    const header = zip.readUInt32LE(at + 42);
    const start = header + 30 + zip.readUInt16LE(header + 26) + zip.readUInt16LE(header + 28);
    const bytes = zip.subarray(start, start + zip.readUInt32LE(at + 20));
    entries.set(zip.toString("utf8", at + 46, at + 46 + name), zip.readUInt16LE(at + 10) ? inflateRawSync(bytes) : bytes);
    at += 46 + name + extra + comment;
  }
  return entries;
}
