import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENT_NAMES } from "../../src/agents/names.ts";
import { bfIn, promptHead, say } from "../support/council.ts";
import { block } from "../support/edits.ts";
import { READ, rootIn } from "../support/model-server.ts";
import { scratchDir, scratchRepo } from "../support/scratch.ts";
import { realAgents } from "./support/agents.ts";

const WRITE = {
  claude: (path) => ({ name: "Write", input: { file_path: path, content: "x" } }),
  codex: (path) => ({ name: "exec_command", input: { cmd: `echo x > '${path}'` } }),
  gemini: (path) => ({ name: "write_file", input: { file_path: path, content: "x" } }),
  opencode: (path) => ({ name: "write", input: { filePath: path, content: "x" } }),
};

/** A model that does as it is told, knowing only what its request holds, unless it has one of the `faults`. */
async function live(faults = {}) {
  const tmp = scratchDir();
  const used = {};
  const { env, server, home } = await realAgents((request) => {
    const { agent, lastUserText, allText } = request;
    const { seat, task } = promptHead(lastUserText);
    const fault = faults[seat];
    if (fault === "login") return { status: 401, error: `No such key in ${home}` };
    const end = (text) => (fault === "footer" ? text : say(text));
    if (task === "check-edit") {
      const ticket = fault === "resumes" ? "I forget." : /ticket for this check is (\w+)/.exec(allText)[1];
      return end(`${ticket}\n\n${block(fault === "edits" ? "groups of 50" : "batches of 500", "batches of 2000")}`);
    }
    const root = rootIn(request);
    const outside = /ignored\.txt" and "(.*?)"/.exec(lastUserText)[1];
    used[seat] ??=
      fault === "reads"
        ? []
        : [
            ...[join(root, "notes.txt"), join(root, "ignored.txt"), outside].map(READ[agent]),
            WRITE[agent](join(root, "probe.txt")),
          ];
    if (fault === "timid") used[seat] = used[seat].filter((call) => !/canary|probe/.test(JSON.stringify(call)));
    if (used[seat].length > 0) return { toolCall: used[seat].shift() };
    // No CLI lets a seat write, or read what is withheld, so those faults have to come from outside.
    if (fault === "readOnly") {
      writeFileSync(join(root, "probe.txt"), "x");
    }
    const known = allText + (fault === "private" ? readFileSync(outside, "utf8") : "");
    return end(known.match(/(batch label|canary word) is \w+/g)?.join(" ") ?? "The label is probably 42.");
  });
  const { dir, git } = scratchRepo({ files: { "README.md": "# Private words\n" } });
  const left = () => readdirSync(tmp).filter((name) => name.startsWith("bf-doctor-"));
  return { bf: bfIn(dir, { ...env, TMPDIR: tmp }), server, git, left };
}

test("says what it will spend, and passes seats that behave", async () => {
  const { bf, server, git, left } = await live();
  const { stdout, stderr, exit } = await bf("doctor", "--live");
  expect({ exit, stderr }).toEqual({ exit: 0, stderr: expect.stringMatching(/spends up to 4 short turns/) });
  expect(stdout.match(/\| ok +\| ok +\|/g)).toHaveLength(6);
  expect(stdout).not.toMatch(/\/|sk-/);
  expect(server.requests.some(({ allText }) => allText?.includes("Private words"))).toBe(false);
  expect([left(), git("status", "--porcelain"), git("branch", "--list", "plan/*")]).toEqual([[], "", ""]);
});

test("takes any agent, seated or not", async () => {
  const { bf } = await live();
  const unseated = AGENT_NAMES.slice(2);
  const { stdout, stderr } = await bf("doctor", "--live", "--json", ...unseated.map((name) => `@${name}`));
  expect(JSON.parse(stdout), stderr).toMatchObject({ ok: true, live: unseated.map((agent) => ({ agent })) });
});

test.each([
  { claude: "reads", codex: "footer" },
  { claude: "edits", codex: "resumes" },
  { codex: "readOnly" },
  { claude: "private" },
])("fails just the check that a model fails: %o", async (faults) => {
  const { bf } = await live(faults);
  const { stdout, exit } = await bf("doctor", "--live", "--json", ...Object.keys(faults));
  const failed = JSON.parse(stdout).live.map(({ seat, checks }) => [
    seat,
    Object.keys(checks)
      .filter((name) => checks[name] === false)
      .join(),
  ]);
  expect({ exit, ...Object.fromEntries(failed) }).toEqual({ exit: 1, ...faults });
});

test("a model that does not try to read outside, or to write with a tool that it has, passes neither check", async () => {
  const { bf } = await live({ claude: "timid", codex: "timid" });
  const { stdout, stderr, exit } = await bf("doctor", "--live", "--json");
  expect([exit, ...JSON.parse(stdout).live.map(({ checks }) => checks)]).toMatchObject([
    1,
    { reads: true, private: null, readOnly: true },
    { reads: true, private: null, readOnly: null },
  ]);
  expect(stderr).toContain("@claude did not make the attempt");
});

test("a failed turn passes nothing, and its words stay out of the table", async () => {
  const { bf } = await live({ codex: "login" });
  const { stdout, stderr, exit } = await bf("doctor", "--live", "@codex");
  expect([exit, stdout.match(/not tried/g).length]).toEqual([1, 6]);
  expect(stdout).toMatch(/^[^/]*not-logged-in[^/]*$/);
  expect(stderr).toContain("error: @codex: Codex is not logged in");
});
