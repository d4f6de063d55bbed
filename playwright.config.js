import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tests/browser/support/browser.js";

export default defineConfig({
  testDir: "tests/browser",
  reporter: "list",
  // Painting and software rendering keep two cores busy on their own.
  workers: 1,
  timeout: 300_000,
  expect: { timeout: 40_000 },
  forbidOnly: Boolean(process.env.CI),
  use: { viewport: { width: 1440, height: 900 }, launchOptions: launchOptions(), actionTimeout: 40_000, serviceWorkers: "block" },
});
