// What a run will cost, what it has cost, and the cap. The server bills 500 tokens in and 2 out for every call.
import { expect, go, pick, test } from "./support/fixtures.js";
import { button, figure, gatedServer, link, manyPairs, setUpRun, status } from "./support/long-runs.js";
import { chooseEndpoint, modelServer } from "./support/model-server.js";
import { file, fromWording, smallBundle } from "./support/scenes.js";
import { checkScreen } from "./support/screens.js";

test("an estimate, a price, a pilot, and a cap that holds across a reload", async ({ page }) => {
  const server = await gatedServer(Infinity, fromWording);
  await setUpRun(page, manyPairs(50), server.address);
  await page.getByText("More settings").click();
  await page.getByLabel("Token cap").fill("100");
  const estimate = page.getByRole("region", { name: "Estimate" });
  await expect(figure(estimate, "Requests")).toHaveText("100");
  await expect(figure(estimate, "Cost")).toHaveText("No price");
  await page.getByLabel("Spending cap").fill("0.20");
  await expect(page.getByText("Each pilot may spend up to the cap too")).toBeVisible();
  await button(page, "Start the run").click();
  await expect(page.getByRole("alert")).toContainText("A spending cap needs a price for scripted");

  await page.getByText("scripted has no price").click();
  await page.getByLabel("Input price").fill("10");
  await page.getByLabel("Output price").fill("100");
  await button(page, "Save the price").click();
  await expect(estimate).toContainText("scripted: $10.00 in and $100.00 out per million tokens");
  await expect(estimate).toContainText("A rough guess");
  await button(page, "Pilot ten items").click();
  await expect(estimate).toContainText("Corrected by what 20 real requests of this run used");
  // A call is 500 × $10 + 2 × $100 per million: $0.0052.
  await expect(figure(estimate, "Requests")).toHaveText("80");
  await expect(figure(estimate, "Cost")).toContainText("$0.42");
  await expect(estimate).toContainText("The cap would stop the run about 48% of the way");
  await expect(page.getByLabel("Reuse 20 stored replies")).toBeChecked();
  await expect(figure(page.locator(".job"), "Spent")).toHaveText("$0.10");
  await checkScreen(page, "estimate");

  server.gate.limit = 30;
  await button(page, "Start the run").click();
  await expect(page.locator(".job-count")).toHaveText("30 of 100 requests");
  await expect(figure(page, "Spent")).toHaveText("$0.052 about $0.42 in all");
  await expect(figure(page, "Time left")).toBeVisible();
  await expect(page.locator(".live-scores")).toContainText(/so far.*Original.*100\.0%/);
  await expect.poll(() => server.gate.held.length).toBe(4);
  await checkScreen(page, "running");
  server.gate.limit = Infinity;
  await page.reload();
  await expect(page.locator(".job")).toContainText("The spending cap is reached");
  await expect(page.locator(".job")).toContainText("may have cost up to");
  // The four calls that the reload dropped are billed too, and the pilot is not.
  const billed = (server.calls.length - 20) * 0.0052;
  expect(billed).toBeLessThanOrEqual(0.2);
  expect(server.gate.answered.length).toBeGreaterThan(30);
  await checkScreen(page, "capped");

  await page.getByLabel("Spending cap").fill("1");
  await button(page, "Resume").click();
  await expect(status(page)).toHaveText("Finished");
  await expect(figure(page, "Spent")).toHaveText("$0.42");
  expect(new Set(server.gate.answered.map((call) => call.id)).size).toBe(100);
  expect(server.gate.answered.length).toBe(100);
  server.close();

  await go(page, "prices");
  await link(page, "Edit scripted").click();
  await page.getByLabel("Input price").fill("1,5");
  await button(page, "Save the price").click();
  await expect(page.getByRole("alert")).toContainText("“1,5” is not a sum in dollars");
  await page.getByLabel("Input price").fill("20");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("row", { name: /^scripted/ })).toContainText(/Yours.*20\.00.*\d{4}-\d\d-\d\d/);
  await checkScreen(page, "prices");
  await link(page, "Storage").click();
  await expect(page.getByRole("row", { name: /^scripted/ })).toContainText("$0.82");
});

test("models that start together share one cap, and a judge has an estimate, a pilot and a cap too", async ({ page }) => {
  const [manifest, ...images] = smallBundle();
  const content = JSON.parse(manifest.buffer);
  const frames = Object.entries(content.bundle.frames);
  frames.forEach(([, frame], at) => (frame.votes = { C1: { raters: [at % 2 === 0] } }));
  content.bundle.cvs = frames.map(([name]) => ({ id: name, set: "test", frame: name }));
  const server = await modelServer((call) => (call.system ? '{"score": 5, "scores": {"C1": 0.5, "C2": 0.5, "C3": 0.5}}' : call.id));
  await pick(page, file("trocar.json", JSON.stringify(content)), ...images);
  await go(page, "cvs-new?bundle=small&methods=direct");
  await page.getByText("More settings").click();
  await page.getByLabel("Token cap").fill("20");
  await chooseEndpoint(page, server.address, "gpt-6.2-sol");
  await button(page, "Add another model").click();
  await chooseEndpoint(page, server.address, "claude-sonnet-5-5");
  const estimate = page.getByRole("region", { name: "Estimate" });
  await expect(figure(estimate, "Requests")).toHaveText("32");
  await page.getByLabel("Spending cap").fill("0.025");
  await checkScreen(page, "cvs-estimate");
  await button(page, "Start the run").click();
  await expect(status(page)).toHaveText(["Finished", "Paused"]);
  await expect(page.locator(".job").last()).toContainText(/shared by 2 runs.*The spending cap is reached/);
  await expect(page.locator(".live-scores").first()).toContainText(/Mean average precision.*Direct.*50\.0%/);
  // Both cost 500 × $2 + 2 × $10 per million, so 24 calls fit under the cap.
  expect(server.calls.length).toBeGreaterThan(16);
  expect(server.calls.length).toBeLessThanOrEqual(24);

  await go(page, "new-run");
  await button(page, "Start the run").click();
  await link(page, "See the results").click();
  await link(page, "Judge replies").click();
  await expect(figure(estimate, "Requests")).toHaveText("34");
  const before = server.calls.length;
  await button(page, "Pilot ten items").click();
  await expect(estimate).toContainText("Corrected by what 22 real requests");
  await expect(figure(estimate, "Cost")).toContainText("$0.012");
  await page.getByLabel("Spending cap").fill("0.01");
  await button(page, "Start judging").click();
  await expect(page.locator(".job")).toContainText(/Accuracy by the judge, so far.*The spending cap is reached/);
  expect(server.calls.length - before - 22).toBeLessThanOrEqual(9);
  await checkScreen(page, "judge-capped");
  await page.locator(".job").getByLabel("Spending cap").fill("");
  await button(page, "Resume").click();
  await expect(status(page)).toHaveText("Finished");
  expect(server.calls.length - before).toBe(34);
  server.close();
});

test("blocks, refusals, cut replies and errors are told apart, pause the run, and alone are retried", async ({ page }) => {
  const ended = (finish_reason, message) => ({ status: 200, json: { choices: [{ finish_reason, message }] } });
  const blocked = ended("content_filter", { content: null });
  const mishaps = [blocked, blocked, ended("stop", { refusal: "No." }), ended("length", { content: "It" }), ended("stop", { content: "" }), { status: 400, json: {} }];
  let answer = (call) => mishaps.shift() ?? fromWording(call);
  const server = await modelServer((call) => answer(call));
  await setUpRun(page, manyPairs(16), server.address);
  await button(page, "Start the run").click();
  await expect(status(page)).toHaveText("Finished");
  const setbacks = page.getByRole("list", { name: "Requests with no answer" }).locator(".badge");
  await expect(setbacks).toHaveText(["Refused: 1", "Safety block: 2", "Cut short: 1", "Error in the reply: 1", "Failed: 1"]);
  await checkScreen(page, "setbacks");
  const unanswered = server.calls.slice(0, 6).map((call) => call.id);
  await button(page, "Retry failed").click();
  await expect(setbacks).toHaveCount(0);
  await expect(status(page)).toHaveText("Finished");
  expect(server.calls.slice(32).map((call) => call.id).sort()).toEqual(unanswered.sort());

  answer = () => blocked;
  await go(page, "new-run");
  await page.getByLabel(/^Reuse 32 stored replies/).uncheck();
  await page.getByRole("checkbox", { name: /^Text-only/ }).uncheck();
  await button(page, "Start the run").click();
  await expect(page.locator(".job")).toContainText("replies in a row were blocked or refused");
  expect(server.calls.length - 38).toBeLessThan(16);
  await expect(page.locator(".live-scores")).toHaveCount(0);
  server.close();
});
