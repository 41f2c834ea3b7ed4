import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { shortenCitations } from "../../../src/session/journal/shorten.ts";
import { scratchDir, writeFiles } from "../../support/scratch.ts";

/** `/app` in a case stands for the root of a repository, whose real name has a space in it. */
function shortened(text, { inHome = false } = {}) {
  const root = join(scratchDir(), "my app");
  writeFiles(root, { "src/a.ts": "", "a b.md": "", ".env": "", "package.json": "", "settings/page.tsx": "" });
  const spelt = text.replaceAll("/app%", encodeURI(root)).replaceAll("/app", root);
  return shortenCitations(spelt, root, inHome ? dirname(root) : undefined).replaceAll(root, "/app");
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
  ["Add /app/src/new.ts, `/app/lib/deep/b.py` and /app/Makefile.", "Add src/new.ts, `lib/deep/b.py` and Makefile."],
  [
    "- Files: /app/.env.example, [b](/app/src/b.ts), `/app/[id]/page.tsx`",
    "- Files: .env.example, [b](src/b.ts), `[id]/page.tsx`",
  ],
])("a citation becomes relative: %s", (text, expected) => {
  expect(shortened(text)).toBe(expected);
});

test.each([
  "WORKDIR /app",
  "GET /app/settings, then go to /app/ or /app/settings/ or /app/new/",
  "COPY package.json /app/package.json",
  "COPY new.ts /app/new.ts",
  "COPY --from=build --chown=node package.json /app/package.json",
  'CMD ["node", "/app/src/a.ts"]',
  "Verify: `docker run x cat /app/package.json`",
  "```sh\nnode /app/src/a.ts\n```",
  "- **Verify:** `/app/check.sh`",
  "    node /app/src/a.ts",
  "Mount ./.env:/app/.env and set CONFIG=/app/package.json",
  "/app2/src/a.ts /old/app/src/a.ts ~/app/src/a.ts https://example.com/app/src/a.ts /app/../x.ts",
])("anything else stays as it was said: %s", (text) => {
  expect(shortened(text)).toBe(text);
});

test("under a root as short as /app, a new name with no extension may be a route", () => {
  expect(shortenCitations("Add /app/new.ts for /app/settings", "/app")).toBe("Add new.ts for /app/settings");
});

test("in the home folder, folders and the root itself become relative too", () => {
  expect(shortened("In `/app`, make /app/new/ beside /app/src, but not in /app2.", { inHome: true })).toBe(
    "In `./`, make new/ beside src, but not in /app2.",
  );
});
