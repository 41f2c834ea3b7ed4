import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { writeFiles } from "../support/scratch.ts";
import { expectSound, processCouncil } from "./support.ts";

const EIGHT = [...Array(8).keys()];
const logOf = async ({ json }, session) => (await json("log", "--session", session)).entries;

/** Each message's text, with who answered it. */
function threadsOf(entries) {
  const replies = (id) => entries.filter(({ kind, thread }) => kind === "reply" && thread === id).map(({ by }) => by);
  return entries
    .filter(({ kind }) => kind === "message")
    .map(({ id, body }) => `${body}: ${replies(id)}`)
    .sort();
}

test("8 commands at once on one session lose nothing and never share a native chat", async () => {
  const council = processCouncil({ EXCLUSIVE_CHATS: "1" });
  await council.ok("new", "Export");
  const asks = EIGHT.slice(0, 6).map((n) => council.ok("ask", "@claude", `Question ${n}`));
  await Promise.all([...asks, council.ok("decide", "A ruling"), council.ok("lead", "@codex")]);
  const entries = await logOf(council, "export");
  const answered = entries.filter(({ kind }) => kind === "message" || kind === "reply").map(({ kind }) => kind);
  expect(answered).toEqual(Array(6).fill(["message", "reply"]).flat());
  expect(
    entries
      .filter(({ kind }) => kind === "message")
      .map(({ body }) => body)
      .sort(),
  ).toEqual(EIGHT.slice(0, 6).map((n) => `Question ${n}`));
  expect(await council.json("status")).toMatchObject({ lead: "codex", spooled: 0 });
  expect(entries.filter(({ kind }) => kind === "ruling")).toHaveLength(1);
  expect(new Set(council.calls().map(({ id }) => id)).size).toBe(1);
  expectSound(council.git);
});

test("8 sessions started at once with one title all get a branch, and can all be asked at once", async () => {
  const council = processCouncil({ EXCLUSIVE_CHATS: "1" });
  const names = await Promise.all(EIGHT.map(async () => (await council.json("new", "Export")).session));
  expect(new Set(names).size).toBe(8);
  await Promise.all(names.map((name) => council.ok("ask", "--session", name, "@codex", name)));
  for (const name of names) expect(threadsOf(await logOf(council, name))).toEqual([`${name}: codex`]);
  expectSound(council.git);
});

test("the user commits, rebases and collects garbage while a council runs", async () => {
  const council = processCouncil();
  const { dir, env, ok, git, json } = council;
  const gitLater = (...args) => promisify(execFile)("git", args, { cwd: dir, env });
  git("switch", "-qc", "work");
  let running = true;
  const flow = (async () => {
    for (const args of [["ask", "Export"], ["draft"], ["finalize"]]) await ok(...args);
  })().finally(() => {
    running = false;
  });
  let commits = 0;
  for (; running && commits < 200; commits++) {
    writeFiles(dir, { [join("notes", `${commits}.txt`)]: "mine\n" });
    await gitLater("add", "notes");
    await gitLater("commit", "-qm", `Note ${commits}`);
    await gitLater("rebase", "-q", "--force-rebase", "HEAD~");
    await gitLater("gc", "-q");
  }
  await flow;
  expect(await json("status")).toMatchObject({ stage: "finalized", entries: 12, plan: { signedOffBy: ["claude"] } });
  expect([git("rev-list", "--count", "main..work"), git("status", "--porcelain")]).toEqual([String(commits), ""]);
  expectSound(git);
});

test("while the planning branch itself is being rebased, bf waits for no model and moves nothing", async () => {
  const { ok, bf, git, calls, turns } = processCouncil();
  await ok("ask", "@claude", "Export");
  git("switch", "-q", "plan/export");
  git("-c", "sequence.editor=echo break >>", "rebase", "-qi", "--force-rebase", "main");
  expect(await bf("ask", "More?")).toMatchObject({ exit: 1, stderr: expect.stringContaining("rebase") });
  expect(calls()).toHaveLength(1);
  git("rebase", "--continue");
  await ok("ask", "More?");
  expect([await turns(), calls()[1].mode]).toEqual([
    ["user:message", "claude:reply", "user:message", "claude:reply"],
    "resume",
  ]);
});

test("a reply is safe from the moment its CLI closes the turn, before the CLI has exited", async () => {
  const { start, ok, entries, dir, env, calls } = processCouncil();
  // Closes the turn without saving it in the chat's file, which is what bf would otherwise stop waiting for.
  const events = [
    { type: "item.completed", item: { type: "agent_message", text: "Costly." } },
    { type: "turn.completed", usage: {} },
  ];
  const killsItsParent = `async (turn) => {
    const fs = await import("node:fs");
    await turn.open();
    for (const event of ${JSON.stringify(events)}) await turn.emit(event);
    const spool = ${JSON.stringify(join(dir, ".git/botference/sessions/export/spool"))};
    const holdsReply = (name) => {
      try {
        return name.endsWith(".json") && fs.readFileSync(spool + "/" + name, "utf8").includes("Costly.");
      } catch {
        return false;
      }
    };
    while (!fs.readdirSync(spool).some(holdsReply)) await turn.sleep(5);
    process.kill(Number(fs.readFileSync(turn.env.HOME + "/bf.pid", "utf8")), "SIGKILL");
    await turn.hang();
  }`;
  writeFiles("/", { [env.FAKE_CLI_SCRIPT]: `export default ${killsItsParent};` });
  const run = start("ask", "@codex", "Export");
  writeFiles(env.HOME, { "bf.pid": String(run.pid) });
  expect((await run.done).exit).toBe("SIGKILL");
  await ok("continue");
  expect([(await entries()).at(-1).body, calls().length]).toEqual(["Costly.", 1]);
});
