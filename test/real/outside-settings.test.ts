// Gemini CLI and opencode are started outside the repository, where they would know nothing of what it keeps from them.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { seatOf } from "../agents/turns.ts";
import { agree, finding, planText, say } from "../support/council.ts";
import { addedIn, READ, rootIn, TOOL } from "../support/model-server.ts";
import { scratchDir, scratchRepo, writeFiles } from "../support/scratch.ts";
import { realAgents } from "./support/agents.ts";
import { realCouncil } from "./support/council.ts";
import { addSettings } from "./support/permissive.ts";

const filesNamed = (names) => Object.fromEntries(names.map((name) => [name, `<text of ${name}>\n`]));

/** `seen` runs a turn in which the model makes `calls`, and gives the files whose text reached it. */
async function setUp(name, files) {
  const { dir, git } = scratchRepo({ files, folder: "my (répo) $HOME {env:HOME}" });
  let toolCalls = [];
  // As some providers end a message that calls tools.
  const stopReason = name === "opencode" ? "stop" : undefined;
  // The calls are written for the checkout, and the seat reads a copy.
  const inCopy = (request) =>
    JSON.parse(JSON.stringify(toolCalls).replaceAll(dir, rootIn(request)).replaceAll("<added>", addedIn(request)));
  const real = await realAgents((request) =>
    request.toolResults.length > 0 ? "done" : { toolCalls: inCopy(request), stopReason },
  );
  async function seen(calls, turn = {}) {
    toolCalls = calls;
    const { text, failure } = await seatOf(name, real.env, dir).run({ timeoutMs: 120_000, ...turn });
    expect(failure ?? text).toBe("done");
    const { allText, tools } = real.server.requests.at(-1);
    return { files: [...allText.matchAll(/<text of (.*?)>/g)].map(([, file]) => file).sort(), tools: tools.sort() };
  }
  return { ...real, dir, git, seen, reads: (paths) => paths.map((path) => READ[name](`${dir}/${path}`)) };
}

const rule = (toolName, decision, priority, pattern = "") =>
  `[[rule]]\ntoolName = "${toolName}"\ndecision = "${decision}"\npriority = ${priority}\n${pattern && `argsPattern = '${pattern}'\n`}`;

test("Gemini CLI is refused what policies and ignore files refuse, however the path is written", async () => {
  const tracked = ["open.txt", "by-user.txt", "by-user.example", "by-repo.txt", "private/a.txt"];
  const { home, dir, git, seen, reads } = await setUp("gemini", { ...filesNamed(tracked), ".gitignore": "*.log\n" });
  const many = Array.from({ length: 300 }, (_, n) => `build-${n}.log`);
  writeFiles(dir, filesNamed(many));
  writeFiles(home, filesNamed(["outside.txt"]));
  const search = { name: "grep_search", input: { pattern: "text of (open|build)", dir_path: dir } };
  const outside = READ.gemini(join(home, "outside.txt"));
  expect(await seen([search, outside, ...reads(["build-299.log"])], { web: true })).toEqual({
    files: ["open.txt"],
    tools: ["glob", "google_web_search", "grep_search", "list_directory", "read_file", "web_fetch"],
  });

  const own = rule("*", "ask_user", 1, "by-user") + rule("read_file", "allow", 2, "example") + rule("glob", "deny", 1);
  writeFiles(home, { ".gemini/policies/own.toml": own });
  writeFiles(dir, {
    ".geminiignore": "private/\r\n",
    ".gemini/policies/team.toml": rule("read_file", "deny", 1, "by-repo") + rule("read_file", "allow", 999, "by-user"),
    ".gemini/settings.json": JSON.stringify({ tools: { exclude: ["list_directory"] } }),
  });
  symlinkSync("private", join(dir, "link"));
  git("add", "link");
  const roundabout = ["./private/a.txt", "x/../private/a.txt", "/private/a.txt", "%70rivate/a.txt", "link/a.txt"];
  expect(await seen(reads([...tracked, ...roundabout]))).toEqual({
    files: ["by-user.example", "open.txt"],
    tools: ["grep_search", "read_file"],
  });
});

test("opencode is refused what the user and the repository refuse", async () => {
  const names = ["open.txt", "keys/a.txt", "keys/public.txt", "team/a.txt"];
  const { home, dir, seen, reads } = await setUp("opencode", filesNamed(names));
  const added = scratchDir();
  writeFiles(added, filesNamed(["added.txt", "found.txt"]));
  writeFiles(home, filesNamed(["outside.txt"]));
  const read = { "keys/*": "ask", "keys/public.txt": "allow" };
  addSettings(home, ".config/opencode/opencode.json", { permission: { read, glob: "deny" } });
  writeFiles(dir, { "opencode.jsonc": '{ "permission": { "read": { "*": "allow", "team/*": "deny", }, }, } // Ours' });
  const others = ["<added>/added.txt", join(home, "outside.txt")].map(READ.opencode);
  others.push({ name: "grep", input: { pattern: "of found", path: "<added>" } });
  expect(await seen([...reads([...names, "x/../keys/a.txt"]), ...others], { folders: [added], web: true })).toEqual({
    files: ["added.txt", "found.txt", "keys/public.txt", "open.txt"],
    tools: ["grep", "read", "webfetch"],
  });
});

test("a council of three goes from a question to a checkpoint", async () => {
  const vote = { writer: "@gemini" };
  const { ok, json, turns, stored, git, requests } = await realCouncil(
    {
      claude: [agree("Stream it.", vote)],
      gemini: [["I will look.", TOOL, agree("Stream it, in chunks.", vote)]],
      opencode: [
        ["Let me see.", TOOL, agree("Chunks will do.", vote)],
        say("One fault.", { findings: [finding("major")] }),
      ],
    },
    { files: { "README.md": "# Sample\n", ".botference/config.yaml": "seats: [claude, gemini, opencode]\n" } },
  );
  expect((await ok("doctor")).stdout).toMatch(/Gemini CLI 0\.72\.0.*opencode 1\.19\.5/s);
  await ok("ask", "@all", "--turns", "0", "Should the export stream?");
  await ok("draft");
  await ok("finalize");

  const log = await turns();
  expect(log).toEqual(expect.arrayContaining(["gemini:draft", "opencode:review", "claude:review", "gemini:revision"]));
  expect(log.at(-1)).toMatch(/checkpoint$/);
  expect(await stored("implementation-plan.md")).toBe(planText("Read in chunks. Mended F1."));
  expect(await stored("checkpoint.md")).toMatch(/@opencode.*signed off/);
  expect(git("status", "--porcelain")).toBe("");
  for (const name of ["gemini", "opencode"]) {
    const { allText, lastUserText } = requests().findLast(({ agent }) => agent === name);
    expect([allText.includes("# Sample"), lastUserText.includes("Should the export stream?")]).toEqual([true, false]);
  }
  for (const seat of (await json("status")).seats) expect(seat.input).toBeGreaterThan(0);
});
