// The plugin in the real CLIs: installing it, its tools, and the sandboxes that it is the way out of.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agree, PACKAGE_ROOT, planText, say } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { pluginUser } from "./support/plugin.ts";

const states = ({ changes }) => changes.map(({ state }) => state);

test("it replaces one from the repository's marketplace, names no path of bf's, and is removed whole", async () => {
  const { json, ok, run, read, home } = await pluginUser(() => "Hi.");
  writeFiles(home, { ".claude/settings.json": '{"model":"opus"}' });
  const before = read(".codex/config.toml");
  expect((await run("claude", "plugin", "validate", "--strict", PACKAGE_ROOT)).exit).toBe(0);
  for (const [cli, add] of Object.entries({ claude: "install", codex: "add" })) {
    expect((await run(cli, "plugin", "marketplace", "add", PACKAGE_ROOT)).exit).toBe(0);
    expect((await run(cli, "plugin", add, "bf@botference")).exit).toBe(0);
  }
  expect(states(await json("plugin", "install"))).toEqual(["updated", "updated"]);
  const [{ transport }] = JSON.parse((await run("codex", "mcp", "list", "--json")).stdout);
  expect(transport).toMatchObject({ command: "bf", args: ["mcp"] });
  expect(transport.env_vars).toEqual(expect.arrayContaining(["SCRIPTED_API_KEY", "CLAUDE_CODE_MAX_RETRIES"]));

  expect((await ok("plugin", "remove")).stdout).toContain(`from ${join(home, ".claude/settings.json")}`);
  expect(read(".codex/config.toml")).toBe(before);
  expect(JSON.parse(read(".claude/settings.json"))).toEqual({
    model: "opus",
    enabledPlugins: {},
    extraKnownMarketplaces: {},
  });
  expect(existsSync(join(home, ".local/share/botference/marketplace"))).toBe(false);
  expect(states(await json("plugin", "remove"))).toEqual(["unchanged", "unchanged"]);
});

const QUESTION = { message: "Stream or batch?", with_chat: true };
/** Codex's default model calls a tool from a script. */
const SCRIPT = `// @exec: {"yield_time_ms": 120000}
text((await tools.mcp__bf__ask(${JSON.stringify(QUESTION)})).content[0].text);`;
const CALLERS = {
  claude: {
    args: ["-p", "--allowedTools=mcp__plugin_bf_bf__ask", "--"],
    ask: { name: "mcp__plugin_bf_bf__ask", input: QUESTION },
  },
  codex: { args: ["exec"], ask: { name: "exec", input: SCRIPT } },
};

test.each(Object.keys(CALLERS))("%s asks both seats, and brings its running chat along", async (cli) => {
  const { args, ask } = CALLERS[cli];
  let seen = "";
  const { ok, run, turns, seatRequests, git } = await pluginUser(
    ({ toolResults, allText }) => {
      seen = allText;
      // Codex does not hold its first request back for a server that is still starting.
      const [result = "is not a function"] = toolResults;
      return result.includes("is not a function") ? { toolCall: ask, delayMs: 1000 } : result;
    },
    { [cli]: ["## Goal\n\nFaster exports.", agree("Stream it.")] },
  );
  await ok("plugin", "install", cli);
  const { stdout, stderr } = await run(cli, ...args, "Our exports hold Zanzibar's tides. Ask the council.");
  expect(stdout, stderr).toContain("Stream it.");
  expect(seen).toContain("second-opinion");
  expect((await turns()).sort()).toEqual(
    [`${cli}:handoff`, `outer-${cli}:message`, "claude:reply", "codex:reply"].sort(),
  );
  expect(seatRequests()[0].allText).toContain("Zanzibar");
  expect(git("log", "-p", "--all")).not.toContain("Zanzibar");
});

test("after EnterWorktree and a cd, Claude Code's plan and the code that the seat reads are those there", async () => {
  const calls = [
    { name: "EnterWorktree", input: { name: "feat" } },
    { name: "Bash", input: { command: "cd web && echo 'Only in the worktree.' | tee -a PLAN.md > new.txt" } },
    { name: "mcp__plugin_bf_bf__review_plan", input: { path: "PLAN.md", seats: ["codex"], focus: "", plan: null } },
  ];
  const read = { toolCall: { name: "exec_command", input: { cmd: "cat web/new.txt" } } };
  const { ok, run, dir, git, json, seatRequests } = await pluginUser(
    ({ toolResults }) => (calls.length > 0 ? { toolCall: calls.shift() } : toolResults.join()),
    { codex: [read, agree()] },
  );
  writeFiles(dir, { "web/PLAN.md": planText(), "web/package.json": "{}", "web/AGENTS.md": "Use tabs in the shop.\n" });
  git("add", ".");
  git("commit", "-qm", "Add the shop");
  await ok("plugin", "install", "claude");
  const allowed = "--allowedTools=EnterWorktree,Bash,mcp__plugin_bf_bf__review_plan";
  const { stdout, stderr } = await run("claude", "-p", allowed, "--", "Have the plan reviewed.");
  expect(stdout, stderr).toContain('"signedOffBy":["codex"]');
  expect(seatRequests()[0].lastUserText).toMatch(/Use tabs in the shop.*Only in the worktree/s);
  expect(seatRequests()[1].toolResults.join()).toContain("Only in the worktree.");
  expect((await json("status", "--session", "chunked-export")).folder).toBe("web");
});

test("twelve long findings all reach Codex in a tool's result", async () => {
  const findings = Array.from({ length: 12 }, (_, at) => ({
    severity: "major",
    title: `Fault ${at + 1}`,
    detail: 'It loads "每一行" at once. '.repeat(150),
  }));
  const input = `// @exec: {"yield_time_ms": 120000}
text(await tools.mcp__bf__review_plan(${JSON.stringify({ plan: planText(), seats: ["claude"] })}));`;
  let result = "is not a function";
  const { ok, run } = await pluginUser(
    ({ toolResults }) => {
      result = toolResults.join() || result;
      return result.includes("is not a function") ? { toolCall: { name: "exec", input }, delayMs: 1000 } : "Done.";
    },
    { claude: [say('每一行 "x". '.repeat(4000), { findings })] },
  );
  await ok("plugin", "install", "codex");
  await run("codex", "exec", "Have the plan reviewed.");
  expect(result.match(/Fault \d+/g)).toEqual(findings.map(({ title }) => title));
  expect(result).not.toContain("truncated");
});

test("in Codex's sandbox, bf and bf doctor name it", async () => {
  const input = { cmd: "bf doctor; bf ask @codex Why", login: false, yield_time_ms: 30_000 };
  const { run, ok } = await pluginUser(
    ({ toolResults }) => toolResults.at(-1) ?? { toolCall: { name: "exec_command", input } },
  );
  await ok("--version");
  const { stdout, stderr } = await run("codex", "exec", "--sandbox=workspace-write", "Run bf.");
  expect(stdout, stderr).toMatch(/sandbox +bf is running inside Codex's sandbox/);
  expect(stdout).toMatch(/hint: bf is running inside Codex's sandbox.*bf plugin install/);
  expect(stdout).not.toMatch(/No errors|permissions of its .git|bubblewrap/);
});
