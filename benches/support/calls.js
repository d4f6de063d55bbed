// A model server that only waits, and a run against it.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createSecureServer } from "node:http2";
import { join } from "node:path";
import { chooseEndpoint } from "../../tests/browser/support/model-server.js";
import { pause } from "./session.js";

const HEADERS = {
  "access-control-allow-origin": "*", "access-control-allow-headers": "content-type, authorization", "access-control-max-age": "600",
  "content-type": "application/json",
};
const REPLY = JSON.stringify({
  id: "reply", object: "chat.completion", created: 0, model: "scripted", usage: { prompt_tokens: 500, completion_tokens: 2, total_tokens: 502 },
  choices: [{ index: 0, finish_reason: "stop", message: { role: "assistant", content: "retract" } }],
});

/** With `folder` for its certificate it speaks HTTP/2, which browsers use only over TLS. */
export async function waitingServer(latency, folder) {
  const state = { answered: 0, bytes: 0 };
  const handler = (request, response) => {
    if (request.method !== "POST") return response.writeHead(200, HEADERS).end('{"data":[{"id":"scripted"}]}');
    const answer = () => {
      state.answered++;
      state.bytes += Number(request.headers["content-length"]);
      response.writeHead(200, HEADERS).end(REPLY);
    };
    request.on("end", () => setTimeout(answer, latency)).resume();
  };
  const server = folder ? createSecureServer({ ...certificate(folder), maxSessionMemory: 100, settings: { initialWindowSize: 1 << 22 } }, handler) : createServer(handler);
  // HTTP/2's default window of 64 kB would make the server the slow side.
  server.on("session", (session) => session.setLocalWindowSize(1 << 26));
  await new Promise((ready) => server.listen(0, "127.0.0.1", ready));
  server.unref();
  return Object.assign(state, { address: `${folder ? "https" : "http"}://127.0.0.1:${server.address().port}/v1` });
}

function certificate(folder) {
  const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1", "-keyout", key, "-out", cert], { stdio: "ignore" });
  return { key: readFileSync(key), cert: readFileSync(cert) };
}

/** The seconds that a loop of `fetch` in the same page takes to post so many bodies of this size, and do nothing else. */
export async function timeBareLoop(session, server, calls, bytes, atOnce) {
  await session.page.evaluate(([address, calls, bytes, atOnce]) => {
    const request = { method: "POST", headers: { "content-type": "application/json" }, body: new Uint8Array(bytes) };
    const caller = async () => {
      while (calls-- > 0) await (await fetch(`${address}/chat/completions`, request)).text();
    };
    window.clock = new Promise((resolve) => setTimeout(resolve, 500)).then(async () => {
      const started = performance.now();
      await Promise.all(Array.from({ length: atOnce }, caller));
      return performance.now() - started;
    });
  }, [server.address, calls, bytes, atOnce]);
  return untilAnswered(session, server, calls);
}

/** Opens a bundle and fills in the form for a run of both wordings. */
export async function prepareRun(session, files, server, atOnce) {
  const { page } = session;
  await session.open(files, ".tile");
  await page.getByRole("link", { name: "Ask a model", exact: true }).click();
  await page.getByRole("checkbox", { name: /^Text-only/ }).uncheck();
  await chooseEndpoint(page, server.address);
  await page.getByText("More settings").click();
  await page.getByLabel("Calls at once").fill(String(atOnce));
  await page.getByLabel("Calls at once").blur();
  await pause(1000);
}

/** Resolves to the seconds from the click on Start until the page says that every reply is stored. */
export async function timeRun(session, server, calls) {
  await session.startClock("click", ".job-status", "Finished");
  await session.page.getByRole("button", { name: "Start the run", exact: true }).evaluate((button) => void setTimeout(() => button.click(), 500));
  return untilAnswered(session, server, calls);
}

/** Leaves the page alone until the server has answered these calls, and resolves to the seconds on the page's clock. */
async function untilAnswered(session, server, calls) {
  await session.unwatched(async () => {
    for (const deadline = Date.now() + 600_000; server.answered < calls; await pause(100)) {
      if (Date.now() > deadline) throw new Error(`The run stopped after ${server.answered} calls.`);
    }
    await pause(500);
  });
  const seconds = (await session.page.evaluate(() => window.clock)) / 1000;
  if (server.answered !== calls) throw new Error(`${server.answered} calls were made for ${calls} questions.`);
  return seconds;
}
