import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { TOOLS } from "../../../src/mcp/tools.ts";
import { commandFor, writeCopy } from "../../../src/setup/plugin/copy.ts";
import { council, PACKAGE_ROOT } from "../../support/council.ts";
import { scratchDir } from "../../support/scratch.ts";

const read = (...path) => readFileSync(join(...path), "utf8");

test("the manifests have the package's version, by which the CLIs cache a plugin, and the skill names every tool", () => {
  const versionIn = (file) => JSON.parse(read(PACKAGE_ROOT, file)).version;
  for (const cli of ["claude", "codex"]) {
    expect(versionIn(`src/plugin/.${cli}-plugin/plugin.json`)).toBe(versionIn("package.json"));
  }
  const skill = read(PACKAGE_ROOT, "src/plugin/skills/second-opinion/SKILL.md");
  expect(TOOLS.map(({ name }) => name).filter((name) => !skill.includes(`\`${name}\``))).toEqual([]);
});

test("a bf that is not on the PATH is run by its path, quoted for the hooks' shell", async () => {
  const folder = scratchDir();
  expect(await commandFor({ PATH: folder }, PACKAGE_ROOT)).toEqual([process.execPath, join(PACKAGE_ROOT, "bin/bf.js")]);
  writeCopy(PACKAGE_ROOT, folder, ["node", "/my $& tools/bf.js"], ["MY_KEY"]);
  expect(JSON.parse(read(folder, "src/plugin/.mcp.json")).mcpServers.bf).toMatchObject({
    command: "node",
    args: ["/my $& tools/bf.js", "mcp"],
    env_vars: expect.arrayContaining(["MY_KEY", "BF_SEAT"]),
  });
  expect(read(folder, "src/plugin/hooks/codex.json")).toContain("node '/my $& tools/bf.js' hook plan");
});

test("with no CLI, or an unknown one, it says so and changes nothing", async () => {
  const { bf, env, top } = council();
  const bare = { env: { ...env, PATH: top } };
  expect(await bf("plugin", "install", bare)).toMatchObject({ exit: 1, stderr: expect.stringContaining("no CLI") });
  expect(await bf("plugin", "install", "vim", bare)).toMatchObject({ exit: 2, stderr: expect.stringContaining("vim") });
});
