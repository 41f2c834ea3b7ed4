import { join } from "node:path";
import { expect, test } from "vitest";
import { shortenCitations } from "../../src/session/journal/shorten.ts";
import { scratchDir, writeFiles } from "../support/scratch.ts";

/** `/app` in a case stands for the root of a repository, whose real name has a space in it. */
function shortened(text) {
  const root = join(scratchDir(), "my app");
  writeFiles(root, { "src/a.ts": "", "a b.md": "", ".env": "", "package.json": "", "settings/page.tsx": "" });
  const spelt = text.replaceAll("/app%", encodeURI(root)).replaceAll("/app", root);
  return shortenCitations(spelt, root).replaceAll(root, "/app");
}

test.each([
  ["See /app/src/a.ts:3, /app/src/a.ts and `/app/.env`.", "See src/a.ts:3, src/a.ts and `.env`."],
  [
    "[a](/app%/src/a.ts#L3), [b](</app/a b.md>), file://" + "/app%/a%20b.md",
    "[a](src/a.ts#L3), [b](<a b.md>), a%20b.md",
  ],
  ["- **/app/src/a.ts** (/app/package.json).\r\nIn /app/src/a.ts.", "- **src/a.ts** (package.json).\r\nIn src/a.ts."],
  ["The API in `/app/src/a.ts:1-2` leaks.", "The API in `src/a.ts:1-2` leaks."],
  ["The API in /app/src/a.ts leaks, and the CLI reads /app/.env", "The API in src/a.ts leaks, and the CLI reads .env"],
  ["见/app/src/a.ts:3（/app/.env）和 /app/package.json。", "见src/a.ts:3（.env）和 package.json。"],
])("a citation becomes relative: %s", (text, expected) => {
  expect(shortened(text)).toBe(expected);
});

test.each([
  "WORKDIR /app",
  "GET /app/settings, then go to /app/ or /app/settings/ or /app/missing.ts",
  "COPY package.json /app/package.json",
  "COPY --from=build --chown=node package.json /app/package.json",
  'CMD ["node", "/app/src/a.ts"]',
  "Verify: `docker run x cat /app/package.json`",
  "```sh\nnode /app/src/a.ts\n```",
  "    node /app/src/a.ts",
  "Mount ./.env:/app/.env and set CONFIG=/app/package.json",
  "/app2/src/a.ts /old/app/src/a.ts ~/app/src/a.ts https://example.com/app/src/a.ts /app/src/a.ts.bak /app/../x",
])("anything else stays as it was said: %s", (text) => {
  expect(shortened(text)).toBe(text);
});
