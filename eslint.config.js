import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "target", "test-results"] },
  js.configs.recommended,
  // Tests run in Node and pass functions to the page, so both sets of globals apply.
  { languageOptions: { globals: { ...globals.node, ...globals.browser } }, rules: { "no-empty-pattern": "off" } },
];
