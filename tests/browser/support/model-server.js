// A cross-origin Chat Completions server with scripted replies.
import { createHash } from "node:crypto";
import jpeg from "jpeg-js";
import { listen } from "./fixtures.js";

const CORS = { "access-control-allow-origin": "*", "access-control-allow-headers": "content-type, authorization" };

/**
 * `answer(call)` gives the reply's text, or `{ status, json }` for anything else; it may be async.
 * A call has `body`, `text` (of the user turn), `system`, `images` (JPEG buffers), `key` and `id` (a hash of the body).
 */
export async function modelServer(answer) {
  const calls = [];
  const server = await listen(async (request, response) => {
    const send = (status, json) => response.writeHead(status, { ...CORS, "content-type": "application/json" }).end(JSON.stringify(json));
    if (request.method === "OPTIONS") return response.writeHead(204, CORS).end();
    if (request.url === "/v1/models") return send(200, { data: [{ id: "scripted" }] });
    if (request.url !== "/v1/chat/completions") return send(404, { error: "no such route" });

    const raw = await request.toArray().then(Buffer.concat, () => null);
    if (!raw) return;
    const body = JSON.parse(raw);
    const content = body.messages.at(-1).content;
    const parts = typeof content === "string" ? [{ text: content }] : content;
    const call = {
      id: createHash("sha256").update(raw).digest("hex"),
      body,
      key: request.headers.authorization,
      system: body.messages.find((message) => message.role === "system")?.content,
      text: parts.flatMap((part) => part.text ?? []).join("\n"),
      images: parts.filter((part) => part.image_url).map((part) => Buffer.from(part.image_url.url.split(",")[1], "base64")),
    };
    calls.push(call);
    const reply = await answer(call);
    if (typeof reply !== "string") return send(reply.status, reply.json);
    send(200, { choices: [{ finish_reason: "stop", message: { content: reply } }], usage: { prompt_tokens: 500, completion_tokens: 2 } });
  });
  return { address: `${server.url}/v1`, calls, close: server.close };
}

/** Fills in the endpoint fields of a form. */
export async function chooseEndpoint(page, address, model = "scripted", key = "") {
  await page.getByLabel("Address of an OpenAI-compatible server").fill(address);
  await page.getByLabel("API key").last().fill(key);
  await page.getByRole("combobox", { name: "Model", exact: true }).fill(model);
}

/** The count and the box of a JPEG's cue-red pixels. */
export function redPixels(bytes) {
  const { data, width, height } = jpeg.decode(bytes, { useTArray: true });
  const red = { count: 0, left: width, top: height, right: 0, bottom: 0, width, height };
  for (let at = 0; at < width * height; at++) {
    if (data[4 * at] < 235 || data[4 * at + 1] > 20 || data[4 * at + 2] > 20) continue;
    const [x, y] = [at % width, Math.floor(at / width)];
    Object.assign(red, { count: red.count + 1, left: Math.min(red.left, x), top: Math.min(red.top, y), right: Math.max(red.right, x + 1), bottom: Math.max(red.bottom, y + 1) });
  }
  return red;
}
