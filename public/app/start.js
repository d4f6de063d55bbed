// Starts the module, in the page or in a worker.
import start from "./page.js";

globalThis.trocarFolder = new URL(".", import.meta.url).href;

start().catch((error) => {
  const message = `Trocar could not start. Check the connection and reload the page; your data is kept. (${error.message})`;
  if (globalThis.document) document.getElementById("status").textContent = message;
  else postMessage(["failed", message]);
});
