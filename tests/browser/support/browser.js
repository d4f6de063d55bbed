// How Chromium is started.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const QUIET = ["--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
// Whatever a test fails to intercept, such as a worker's request, still cannot leave this machine.
const SEALED = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost";

export const BACK_ENDS = {
  webgl2: [],
  webgpu: ["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-webgpu-adapter=swiftshader", "--use-angle=swiftshader"],
  cpu: ["--disable-gpu", "--disable-software-rasterizer", "--disable-webgl", "--disable-webgl2"],
};

export function launchOptions(backEnd = "webgl2") {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
  return { executablePath: process.env.TROCAR_CHROMIUM || onPath, args: [...QUIET, SEALED, ...BACK_ENDS[backEnd]] };
}
