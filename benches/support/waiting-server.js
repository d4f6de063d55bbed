// A model server that only waits. It has a thread of its own: beside Playwright's heap, each collection would hold up its replies.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createSecureServer } from "node:http2";
import { join } from "node:path";
import { Worker, isMainThread, parentPort, workerData } from "node:worker_threads";

const HEADERS = {
  "access-control-allow-origin": "*", "access-control-allow-headers": "content-type, authorization", "access-control-max-age": "600",
  "content-type": "application/json",
};
const REPLY = JSON.stringify({
  id: "reply", object: "chat.completion", created: 0, model: "scripted", usage: { prompt_tokens: 500, completion_tokens: 2, total_tokens: 502 },
  choices: [{ index: 0, finish_reason: "stop", message: { role: "assistant", content: "retract" } }],
});
const [ANSWERED, BYTES] = [0, 1];

/** With `folder` for its certificate it speaks HTTP/2, which browsers use only over TLS. */
export async function waitingServer(latency, folder) {
  const counts = new BigInt64Array(new SharedArrayBuffer(16));
  const thread = new Worker(new URL(import.meta.url), { workerData: { latency, folder, counts } });
  const [port] = await once(thread, "message");
  thread.unref();
  return {
    address: `${folder ? "https" : "http"}://127.0.0.1:${port}/v1`,
    get answered() {
      return Number(Atomics.load(counts, ANSWERED));
    },
    get bytes() {
      return Number(Atomics.load(counts, BYTES));
    },
  };
}

function serve({ latency, folder, counts }) {
  const handler = (request, response) => {
    if (request.method !== "POST") return response.writeHead(200, HEADERS).end('{"data":[{"id":"scripted"}]}');
    const answer = () => {
      Atomics.add(counts, BYTES, BigInt(request.headers["content-length"]));
      Atomics.add(counts, ANSWERED, 1n);
      response.writeHead(200, HEADERS).end(REPLY);
    };
    request.on("end", () => setTimeout(answer, latency)).resume();
  };
  const server = folder ? createSecureServer({ ...certificate(folder), maxSessionMemory: 100, settings: { initialWindowSize: 1 << 22 } }, handler) : createServer(handler);
  // HTTP/2's default window of 64 kB would make the server the slow side.
  server.on("session", (session) => session.setLocalWindowSize(1 << 26));
  server.listen(0, "127.0.0.1", () => parentPort.postMessage(server.address().port));
}

function certificate(folder) {
  const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1", "-keyout", key, "-out", cert], { stdio: "ignore" });
  return { key: readFileSync(key), cert: readFileSync(cert) };
}

if (!isMainThread) serve(workerData);
