import { expect, test } from "vitest";
import { agree } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { realCouncil } from "./support/council.ts";

const call = (tool, input) => ({ toolCall: { name: `mcp__bf__${tool}`, input } });

test("the real Claude Code reads history through bf, on first and later turns, but no file that the user denied", async () => {
  const claude = [
    call("git_log", { path: "a.txt" }),
    call("git_show", { revision: "HEAD" }),
    call("git_show", { revision: "HEAD", path: ".env" }),
    agree("Seen."),
    call("git_blame", { path: "a.txt" }),
    call("git_diff", { from: "../outside", to: "a.txt" }),
    agree("Seen again."),
  ];
  const settings = JSON.stringify({ permissions: { deny: ["Read(./.env)"] } });
  const { ok, dir, git, requests } = await realCouncil({ claude }, { files: { ".claude/settings.json": settings } });
  writeFiles(dir, { "a.txt": "retries = 3\n", ".env": "KEPT_FROM_THE_MODEL\n" });
  git("add", "-A");
  git("commit", "-qm", "Retry three times");

  await ok("ask", "@claude", "When did retries come in?");
  await ok("ask", "@claude", "Who wrote that?");
  expect(requests().flatMap(({ toolResults }) => toolResults)).toEqual([
    expect.stringContaining("Test: Retry three times"),
    expect.stringContaining("+retries = 3"),
    expect.stringContaining("deny reading it"),
    expect.stringMatching(/\(Test .* retries = 3/),
    expect.stringContaining("names no commit"),
  ]);
  expect(JSON.stringify(requests())).not.toContain("KEPT_FROM_THE_MODEL");
  expect(git("status", "--porcelain")).toBe("");
});
