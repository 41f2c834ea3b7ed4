import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { claude } from "../../src/agents/claude/claude.ts";
import { codex } from "../../src/agents/codex/codex.ts";
import { gemini } from "../../src/agents/gemini/gemini.ts";
import { opencode } from "../../src/agents/opencode/opencode.ts";
import { updateCommand } from "../../src/agents/versions.ts";
import { bfIn } from "../support/council.ts";
import { fakeClis } from "../support/fake-cli.ts";
import { scratchRepo } from "../support/scratch.ts";
import { fakeSeat } from "./turns.ts";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

test.each([
  [claude, "/home/me/.local/share/claude/versions/2.1.200", "claude update"],
  [claude, "/home/me/.claude/local/node_modules/@anthropic-ai/claude-code/cli.js", "claude update"],
  [claude, "/opt/homebrew/Caskroom/claude-code@latest/2.1.200/claude", "brew upgrade claude-code@latest"],
  [
    claude,
    "C:\\Users\\me\\AppData\\Local\\Microsoft\\WinGet\\Packages\\Anthropic.ClaudeCode_Microsoft.Winget\\claude.exe",
    "winget upgrade Anthropic.ClaudeCode",
  ],
  [codex(), "/opt/homebrew/lib/node_modules/@openai/codex/bin/codex.js", "npm install -g @openai/codex@latest"],
  [
    codex(),
    "/usr/local/Cellar/node@22/22.1.0/lib/node_modules/@openai/codex/bin/codex.js",
    "npm install -g @openai/codex@latest",
  ],
  [codex(), "C:\\Users\\me\\AppData\\Roaming\\npm\\codex.cmd", "npm install -g @openai/codex@latest"],
  [codex(), "/Users/me/Library/pnpm/codex", "pnpm add -g @openai/codex@latest"],
  [codex(), "/home/me/.bun/install/global/node_modules/@openai/codex/bin/codex.js", "bun add -g @openai/codex@latest"],
  [codex(), "/home/me/.volta/bin/volta-shim", "volta install @openai/codex@latest"],
  [gemini, "/opt/homebrew/Cellar/gemini-cli/0.46.0/libexec/lib/node_modules/a/gemini.js", "brew upgrade gemini-cli"],
  [opencode, "/home/me/.opencode/bin/opencode", "opencode upgrade"],
])("the update command fits the install: %#", (vendor, path, command) => {
  expect(updateCommand(vendor, path)).toBe(command);
});

test("the manual and the real suite have the oldest versions that the code has", () => {
  const all = [claude, codex(), gemini, opencode];
  expect(read("docs/agents.md")).toContain(`| Oldest version | ${all.map((each) => each.oldestVersion).join(" | ")} |`);
  expect(JSON.parse(read("test/real/oldest/package.json")).devDependencies).toEqual(
    Object.fromEntries(all.map((each) => [each.npmPackage, each.oldestVersion])),
  );
});

test("a CLI that is too old is an error in bf doctor, and fails its turn", async () => {
  const query = ({ agent, command }) => {
    if (command === "version") return { stdout: agent === "codex" ? "codex-cli 0.142.5\n" : "2.1.99 (Claude Code)\n" };
    return (
      command === "config" && { stdout: '{"id":"hello","result":{"userAgent":"botference/0.142.5 (Mac OS 15.1.0)"}}\n' }
    );
  };
  const script = async ({ emit, hang }) => {
    await emit({ type: "system", subtype: "init", claude_code_version: "2.1.99" });
    await hang();
  };
  const { dir, env } = scratchRepo();
  const { exit, stdout } = await bfIn(dir, fakeClis(script, { env, query }).env)("doctor");
  expect(exit).toBe(1);
  for (const [name, version] of Object.entries({ claude: "2.1.99", codex: "0.142.5" })) {
    expect(stdout).toMatch(
      new RegExp(`error +${name} .* ${version} is too old.*\\n +Update it with \`${name} update\``),
    );
    const { failure } = await fakeSeat(name, script, { query }).run();
    expect(failure).toMatchObject({ kind: "too-old", message: expect.stringContaining(`${version} is too old`) });
  }
});
