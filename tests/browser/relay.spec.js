// The page starts on a new run's report while a worker stores the run. What it shows must still be what is stored.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, go, pick, saved, test } from "./support/fixtures.js";
import { button, exportedRun } from "./support/long-runs.js";
import { file } from "./support/scenes.js";

const scores = (page) => page.getByRole("table", { name: "Scores", exact: true }).locator("tbody tr").first();

/** 1,200 answers, which is several pieces and two records of a log. Three in four are right. */
function answers(note = () => "") {
  const row = (at) => ({ image: `${1 + (at % 10)}_${25 * at}.jpg`, question: `What is tool ${at} doing?`, gt: "cut", pred: note() + (at % 4 ? "cut" : "clip") });
  return Array.from({ length: 1200 }, (_, at) => JSON.stringify(row(at))).join("\n");
}

test("a new run is not read back, and is the stored one before and after another tab adds to it", async ({ page, context }) => {
  await page.evaluate(() => {
    window.read = [];
    for (const name of ["get", "getAll"]) {
      const plain = IDBObjectStore.prototype[name];
      IDBObjectStore.prototype[name] = function (...all) {
        window.read.push(this.name);
        return plain.apply(this, all);
      };
    }
  });
  await pick(page, file("model.jsonl", answers()));
  await expect(scores(page)).toContainText("75.00");
  expect(new Set(await page.evaluate(() => window.read))).toEqual(new Set(["documents"]));

  const other = await context.newPage();
  await other.goto(page.url());
  await other.getByRole("link", { name: "See the answers" }).click();
  await other.locator(".tile").first().click();
  await expect(other.locator(".reply")).toHaveText("clip");
  await other.keyboard.press("o");
  await expect(scores(page)).toContainText("75.08");
  const relayed = readFileSync((await exportedRun(page)).path, "utf8");
  await page.reload();
  expect(readFileSync((await exportedRun(page)).path, "utf8")).toBe(relayed);
});

test("a run that cannot be stored is not shown", async ({ page, context, site }) => {
  const [session, origin] = [await context.newCDPSession(page), new URL(site).origin];
  await session.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 500_000 });
  const large = file("model.jsonl", answers(() => `<think>${randomBytes(1500).toString("base64")}</think>`));
  await page.locator("input[type=file]:not([webkitdirectory])").first().setInputFiles(large);
  await expect(page.getByRole("alert")).toContainText(/storage failed|refused to store/);
  await expect(page.getByRole("heading", { name: "Runs" })).toHaveCount(0);
  expect(new URL(page.url()).hash).toBe("");

  await session.send("Storage.overrideQuotaForOrigin", { origin });
  await pick(page, large);
  await expect(scores(page)).toContainText("75.00");
  await go(page, "");
  await expect(page.locator(".runs li")).toHaveCount(1);
});

test("files that are dropped while an export is on its way are opened after it", async ({ page }) => {
  await pick(page, file("first.jsonl", answers()));
  const clickAndDrop = () =>
    button(page, "Export CSV").evaluate((exporting, text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], "second.jsonl"));
      exporting.click();
      window.dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
    }, answers(() => " "));
  expect((await saved(page, { click: clickAndDrop })).name).toBe("first.csv");
  await expect(page.getByLabel("Import report")).toContainText("second.jsonl");
  await expect(page.locator("dialog.task")).toHaveCount(0);
});

test.describe("with the service worker", () => {
  test.use({ serviceWorkers: "allow" });

  test("the dry run builds a whole report, and none of it is ever on the page", async ({ page }) => {
    await page.addInitScript(() => {
      Object.assign(window, { tables: [], shown: [] });
      const plain = Element.prototype.setAttribute;
      Element.prototype.setAttribute = function (name, value) {
        if (this.tagName === "TABLE" && name === "aria-label") window.tables.push(value);
        plain.call(this, name, value);
      };
      const note = () => window.shown.push(`${location.hash} ${document.documentElement.textContent}`);
      new MutationObserver(note).observe(document, { subtree: true, childList: true, characterData: true });
    });
    await page.reload();
    await expect.poll(() => page.evaluate(() => window.tables.toSorted())).toEqual(["Outcomes", "Scores", "Verdict by task"]);
    expect((await page.evaluate(() => window.shown)).filter((text) => /\bdry\b|Verdict|#\/results/.test(text))).toEqual([]);
    await expect(page).toHaveTitle("Trocar");
    await page.reload();
    await expect(page.getByRole("button", { name: "Try it on the phantom" })).toBeVisible();
    await expect(page.getByRole("heading", { name: "Runs" })).toHaveCount(0);
  });
});
