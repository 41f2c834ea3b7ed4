import { expect, test } from "vitest";
import { gemini } from "../../src/agents/gemini/gemini.ts";
import { opencode } from "../../src/agents/opencode/opencode.ts";
import { scratchRepo } from "../support/scratch.ts";

const CHANGED = [".env", "vault/[a].txt", "notes.txt", "src/a.ts"];

test("what Gemini CLI and opencode may not read is found among the changed files", async () => {
  const { dir, env } = scratchRepo({
    files: {
      ...Object.fromEntries(CHANGED.map((path) => [path, "words\n"])),
      ".geminiignore": "vault/\n",
      ".gemini/policies/own.toml":
        '[[rule]]\ntoolName = "read_file"\nargsPattern = "notes"\ndecision = "deny"\npriority = 1\n',
      "opencode.json": '{"permission":{"read":{"vault/*":"deny"}}}',
    },
  });
  const denied = (vendor) =>
    vendor.unreadable({ path: "unused", cwd: dir, env }, CHANGED, new AbortController().signal);
  expect(await denied(gemini)).toEqual(["vault/\\[a\\].txt", "notes.txt"]);
  expect(await denied(opencode)).toEqual([".env", "vault/\\[a\\].txt"]);
});
