import javascript from "@eslint/js";
import typescript from "typescript-eslint";

const readOnly = (...names) => Object.fromEntries(names.map((name) => [name, "readonly"]));

export default [
  javascript.configs.recommended,
  ...typescript.configs.strictTypeChecked.map((config) => ({ ...config, files: ["**/*.ts"] })),
  {
    files: ["**/*.ts"],
    languageOptions: {
      parserOptions: { projectService: true },
    },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      // Names come from the profiled program, so they must never be parsed as markup.
      "no-restricted-properties": [
        "error",
        { property: "innerHTML" },
        { property: "outerHTML" },
        { property: "insertAdjacentHTML" },
      ],
      // The page and the SVG's script have only shared/ in common, and that knows neither.
      "no-restricted-imports": ["error", { patterns: ["**/app/**", "**/flame-svg/**"] }],
    },
  },
  {
    // Tests run in Node and hand some of their functions to the page.
    files: ["tests/**/*.js"],
    languageOptions: { globals: readOnly("process", "document", "window") },
  },
  { rules: { eqeqeq: "error", "max-lines-per-function": ["error", 60] } },
];
