// The main journey in the Firefox that people install, driven over WebDriver BiDi.
import { firefox } from "@playwright/test";
import { expect, listen, test } from "./support/fixtures.js";
import { mainJourney } from "./support/journey.js";

test("the main journey works in Firefox", async ({ site }) => {
  if (process.env.CI) expect(process.env.TROCAR_FIREFOX, "a Firefox").toBeTruthy();
  test.skip(!process.env.TROCAR_FIREFOX, "no Firefox");
  // Everything but loopback, the browser's own traffic included, goes to a proxy that refuses it.
  const proxy = await listen((_, response) => response.writeHead(403).end());
  const port = Number(new URL(proxy.url).port);
  const firefoxUserPrefs = {
    "network.proxy.type": 1, "network.proxy.failover_direct": false, "network.proxy.allow_bypass": false, "network.dns.disablePrefetch": true,
    "network.proxy.http": "127.0.0.1", "network.proxy.http_port": port, "network.proxy.ssl": "127.0.0.1", "network.proxy.ssl_port": port,
  };
  const browser = await firefox.launch({ channel: "moz-firefox", executablePath: process.env.TROCAR_FIREFOX, args: [], firefoxUserPrefs });
  try {
    const [page, errors] = [await browser.newPage({ serviceWorkers: "allow" }), []];
    page.on("pageerror", (error) => errors.push(error.message));
    await page.goto(site);
    await mainJourney(page);
    expect(errors).toEqual([]);
  } finally {
    await browser.close();
    proxy.close();
  }
});
