// The main journey, for every browser and server that it must work on.
import { expect, pick } from "./fixtures.js";
import { chooseEndpoint, modelServer, redPixels } from "./model-server.js";
import { fromWording, smallBundle } from "./scenes.js";

/** From files, through a run and its report, to the frame behind a figure; and all of it is there after a reload. */
export async function mainJourney(page) {
  const server = await modelServer(fromWording);
  await pick(page, ...smallBundle());
  await page.getByRole("link", { name: "Ask a model", exact: true }).click();
  await chooseEndpoint(page, server.address);
  await page.getByRole("button", { name: "Start the run", exact: true }).click();
  await expect(page.locator(".job-status")).toHaveText("Finished");
  server.close();
  const pictured = server.calls.filter((call) => call.images.length > 0);
  expect(pictured.map((call) => redPixels(call.images[0]).count > 100)).toEqual(Array(32).fill(true));

  await page.getByRole("link", { name: "See the results", exact: true }).click();
  await page.reload();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Rewording the question costs 50.0 points");
  await page.getByRole("link", { name: "See the answers that flip" }).click();
  await expect(page.getByText("It is retracting.").first()).toBeVisible();
}
