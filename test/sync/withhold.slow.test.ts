import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectCleanFsck, hook, userState } from "../git/support.ts";
import { agree, planText, say } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { alone, BRANCH, converge, draft, everythingIn, FOLDER, PLAN, team } from "./support.ts";

const SECRET = "swordfish";
const subjects = (git, branch = BRANCH) => git("log", "--reverse", "--format=%s", `main..${branch}`).split("\n");

function forgetUnreachable({ git }) {
  git("reflog", "expire", "--expire=now", "--all");
  git("gc", "-q", "--prune=now");
}

test.each([[[]], [["--object-format=sha256"]]])("an undone thread is not pushed, and the rest is %j", async (init) => {
  const { a, b, remote } = await team({ init });
  const published = remote("rev-parse", BRANCH);
  a.script.claude = [agree(`I will remember ${SECRET}.`, { summary: SECRET, decisions: [{ choice: SECRET }] })];
  writeFiles(a.top, { [`${SECRET}.txt`]: `The ${SECRET} file` });
  await a.ok("ask", "@claude", "--turns", "0", "--file", join(a.top, `${SECRET}.txt`), `The password is ${SECRET}`);
  const [, recover] = /bf (fork .*)/.exec((await a.undo()).stderr);
  await a.tell("Second");
  const before = { log: await a.entries(), usage: (await a.json("status")).usage, state: userState(a) };

  const { outgoing } = await a.sync("--dry-run");
  await a.sync();
  expect(everythingIn(remote)).not.toContain(SECRET);
  expect(subjects(remote).slice(3)).toEqual([
    "user: took back 2 entries",
    "user: Second",
    "claude: claude has nothing to add.",
  ]);
  expect(outgoing.map(({ commit }) => commit).join("\n")).toBe(
    remote("rev-list", "--reverse", `${published}..${BRANCH}`),
  );
  expect(remote("rev-parse", `${BRANCH}~3`)).toBe(published);

  await converge(a, b);
  expect(userState(a)).toEqual(before.state);
  for (const clone of [a, b]) {
    expect(await clone.entries()).toEqual(before.log);
    expect((await clone.json("status")).usage).toEqual(before.usage);
  }
  await a.tell("Third");
  expect(a.calls.at(-1).mode).toBe("resume");

  a.git("push", "-q", "--mirror", "origin");
  expect(everythingIn(remote)).not.toContain(SECRET);
  forgetUnreachable(a);
  await a.ok(...recover.split(" "));
  expect(await a.said()).toEqual(["First", `The password is ${SECRET}`]);
  expectCleanFsck(a);
});

test("a plain git push publishes nothing that was undone or retried, nor a name made from it", async () => {
  const { a, remote } = await alone({ begin: ["ask", "@claude", "--turns", "0", `Is ${SECRET} safe?`] });
  const pushAll = () => {
    a.git("push", "-q", "--all", "origin");
    expect(everythingIn(remote)).not.toContain(SECRET);
  };
  const { session, before } = await a.json("undo");
  expect(session).toMatch(/^session-\d{4}-/);
  pushAll();

  a.git("switch", "-q", `plan/${session}`);
  a.script.claude = [agree(`It is ${SECRET}.`)];
  await a.tell("Batch or stream?");
  await a.ok("retry");
  pushAll();
  expect(subjects(remote, `plan/${session}`).slice(-3)).toEqual([
    "user: Batch or stream?",
    "user: asked claude to answer again",
    "claude: claude has nothing to add.",
  ]);
  expect(await a.sync()).toMatchObject({ session, pushed: 0 });

  forgetUnreachable(a);
  await a.undo();
  expect((await a.entries()).findLast(({ kind }) => kind === "reply").body).toBe(`It is ${SECRET}.`);
  await a.ok("fork", "--commit", before);
  expect(await a.said()).toEqual([`Is ${SECRET} safe?`]);
});

test("an undo leaves the commits that a sync published, also once their remote-tracking branch is gone", async () => {
  const { a } = await team();
  const published = a.tip();
  a.git("update-ref", "-d", `refs/remotes/origin/${BRANCH}`);
  await a.undo();
  expect(a.git("rev-parse", `${BRANCH}~`)).toBe(published);
});

test("clones converge if an undo rebuilt commits that were published without this clone's knowing", async () => {
  const { a, b, url } = await team();
  await a.tell("Second");
  await a.tell("Third");
  a.git("push", "-q", `file://${url}`, BRANCH);
  await b.sync();
  await b.tell("From B");
  await b.sync();
  await a.undo();
  await converge(a, b);
  expect(await b.said()).toEqual(["First", "Second", "From B"]);
});

test("an undo whose branch cannot be rebuilt still counts, and the next turn rebuilds it", async () => {
  const { a, remote } = await team();
  await a.tell(SECRET);
  writeFiles(a.dir, { ".git/botference/sessions/topic/withheld": "A file where the folder should be" });
  expect((await a.undo()).stderr).toContain(`The commits of ${BRANCH} still hold what was taken back.`);
  expect(await a.said()).toEqual(["First"]);
  rmSync(join(a.dir, ".git/botference/sessions/topic/withheld"));
  await a.tell("Second");
  a.git("push", "-q", "origin", BRANCH);
  expect(everythingIn(remote)).not.toContain(SECRET);
});

test("a retried draft leaves no version, page or subject, and undoing the retry brings it back", async () => {
  const { a, b, remote } = await team();
  await draft(a, say(planText(`Log in with ${SECRET}.`), { summary: SECRET, decisions: [{ choice: SECRET }] }));
  await a.ok("retry", "@claude");
  await a.ok("finalize");
  await converge(a, b);
  expect(everythingIn(remote)).not.toContain(SECRET);
  expect(b.plan()).toBe(planText());

  forgetUnreachable(a);
  await a.undo();
  await a.undo();
  expect(a.plan()).toBe(planText(`Log in with ${SECRET}.`));
  // Taken back a second time, it is as private as it was.
  await a.ok("retry", "@claude");
  await a.sync();
  expect(everythingIn(remote)).not.toContain(SECRET);

  await a.undo();
  await converge(a, b);
  expect(b.plan()).toBe(planText(`Log in with ${SECRET}.`));
});

test("a reply that stands beside a discarded one keeps its commit and its chat", async () => {
  const { a, remote } = await team({ drafted: true });
  a.script.claude = [agree("Noted.", { decisions: [{ choice: `Use ${SECRET}` }] })];
  a.script.codex = [agree("Codex stands.", { decisions: [{ choice: "Use chunks" }] })];
  await a.ok("ask", "@all", "--serial", "--turns", "0", "Which?");
  await a.ok("retry", "@claude");
  await a.sync();
  expect(everythingIn(remote)).not.toContain(SECRET);
  expect(subjects(remote).slice(-4)).toEqual([
    "user: Which?",
    "codex: Codex stands.",
    "user: asked claude to answer again",
    "claude: claude has nothing to add.",
  ]);
  await a.tell("Go on");
  expect(a.calls.at(-1).mode).toBe("resume");
});

test("on another clone, undoing a retry says that the old answer is not there", async () => {
  const { a, b } = await team();
  await a.tell("Second");
  await a.ok("retry");
  await converge(a, b);
  const { stderr } = await b.ok("undo", { env: a.env });
  expect(stderr).toContain("only the clone that made it has it");
  expect((await b.turns()).slice(-2)).toEqual(["user:message", "user:undo"]);
});

test("what was published before it was undone is not rewritten, on any remote", async () => {
  const { a, remote, url } = await team();
  a.git("clone", "-q", "--bare", url, join(a.top, "backup.git"));
  a.git("remote", "add", "backup", join(a.top, "backup.git"));
  await a.tell("On the backup");
  await a.sync("backup");
  await a.undo();
  const tip = a.tip();
  await a.sync();
  expect([a.tip(), remote("rev-parse", BRANCH)]).toEqual([tip, tip]);
});

test.each([
  ["a title", ["rename", SECRET]],
  ["a project", ["project", SECRET]],
  ["a ruling", ["decide", SECRET]],
  ["a seat's model and role", ["seat", "set", "@codex", "--model", SECRET, "--role", SECRET]],
  ["a caucus", ["caucus", SECRET]],
  ["a review's focus", ["review", "--focus", SECRET]],
  ["a retry's note", ["retry", "@codex", SECRET]],
])("%s that is undone is not pushed", async (_, command) => {
  const { a, remote } = await alone();
  await a.tell("First");
  await draft(a);
  await a.ok(...command);
  expect(everythingIn(a.git)).toContain(SECRET);
  await a.undo();
  await a.sync();
  expect(everythingIn(remote)).not.toContain(SECRET);
});

test("a hand edit that git committed on the checked-out branch goes with its commit, and other work stays", async () => {
  const { a, remote } = await team({ drafted: true });
  a.git("switch", "-q", BRANCH);
  writeFiles(a.dir, { [`${FOLDER}/notes.md`]: "Mine\n" });
  a.git("add", FOLDER);
  a.git("commit", "-qm", "Add notes");
  appendFileSync(join(a.dir, PLAN), `\nThe password is ${SECRET}.\n`);
  a.git("commit", "-qam", `Note ${SECRET}`);
  await a.tell("Second");
  await a.undo();
  await a.undo();
  writeFiles(a.dir, { "staged.txt": "Mine\n" });
  a.git("add", "staged.txt");
  await a.sync();
  expect(everythingIn(remote)).not.toContain(SECRET);
  expect(subjects(remote).slice(-3)).toEqual(["Add notes", "user: took back 2 entries", "user: took back 1 entry"]);
  expect([a.git("rev-parse", "HEAD"), a.git("status", "--porcelain")]).toEqual([
    remote("rev-parse", BRANCH),
    "A  staged.txt",
  ]);
});

test("a turn that was removed with git revert is not pushed", async () => {
  const { a, remote } = await team();
  await a.tell(SECRET);
  a.git("switch", "-q", BRANCH);
  a.git("revert", "--no-edit", "HEAD", "HEAD~");
  await a.tell("Second");
  expect((await a.ok("sync")).stderr).toContain("2 turns that were taken back stay on this clone.");
  expect(everythingIn(remote)).not.toContain(SECRET);
  expect(await a.said()).toEqual(["First", "Second"]);
});

test("a plan that a failed sync merged from an undone edit is not pushed, nor copied to a fork", async () => {
  const { a, b, remote } = await team({ drafted: true });
  b.edit("Real time.", "Streaming.");
  await b.sync();
  a.edit("constant memory", `constant memory, with ${SECRET}`);
  hook(a, "pre-push", 'rm "$0"; exit 1');
  expect((await a.bf("sync")).exit).toBe(1);
  await a.undo();
  await a.ok("fork", "Other");
  await a.sync();
  await a.ok("resume", "topic");
  await converge(a, b);
  expect(everythingIn(remote)).not.toContain(SECRET);
  expect(b.plan()).toBe(planText().replace("Real time.", "Streaming."));
});

test("new commits are signed, and keep their authors and dates", async () => {
  const { a, remote } = await team();
  const key = join(a.top, "key");
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
  writeFileSync(`${key}.allowed`, `test@example.invalid ${readFileSync(`${key}.pub`, "utf8")}`);
  const settings = { "gpg.format": "ssh", "user.signingkey": key, "gpg.ssh.allowedSignersFile": `${key}.allowed` };
  for (const setting of Object.entries({ ...settings, "commit.gpgsign": "true" })) a.git("config", ...setting);
  await a.tell(SECRET);
  await a.undo();
  await a.ok("decide", "Use chunks", {
    env: { ...a.env, GIT_AUTHOR_NAME: "Zoë", GIT_AUTHOR_DATE: "@1700000000 +0530" },
  });
  const described = () => a.git("log", "-2", "--format=%G? %an %ae %ai %ci %B", BRANCH);
  const before = described();
  await a.sync();
  expect(everythingIn(remote)).not.toContain(SECRET);
  expect(described()).toBe(before);
  expect(before).toMatch(/^G Zoë/);
});

const undoneFirst = async () => {
  const made = await alone({
    begin: ["ask", "@claude", "--turns", "0", `Is ${SECRET} safe? ${"Say more. ".repeat(20)}`],
  });
  const [, recover] = /bf (fork .*)/.exec((await made.a.ok("undo")).stderr);
  const { session } = await made.a.json("status");
  return { ...made, session, recover };
};

test("a session whose first question is undone is published under the next one's title and name", async () => {
  const { a, remote, session, recover } = await undoneFirst();
  await a.tell("Batch or stream?");
  await draft(a);
  await a.ok("finalize");
  a.git("switch", "-q", `plan/${session}`);
  expect((await a.ok("show", "transcript")).stdout.toLowerCase()).not.toContain(SECRET);
  expect(JSON.stringify(await a.sync("--dry-run"))).not.toContain(SECRET);
  expect(a.git("branch", "--show-current")).toBe(`plan/${session}`);

  expect((await a.ok("sync")).stderr).toContain("It is now called batch-or-stream.");
  expect(everythingIn(remote)).not.toContain(SECRET);
  expect(subjects(remote, "plan/batch-or-stream")[0]).toBe("session: Batch or stream?");
  expect(await a.json("status")).toMatchObject({ session: "batch-or-stream", title: "Batch or stream?" });
  expect(a.git("branch", "--format=%(HEAD)%(refname:short)")).toBe(" main\n*plan/batch-or-stream");
  expect(readFileSync(join(a.dir, ".botference/local/batch-or-stream/implementation-plan.md"), "utf8")).toBe(
    planText(),
  );
  await a.tell("Go on");
  expect(a.calls.at(-1).mode).toBe("resume");

  forgetUnreachable(a);
  await a.ok(...recover.split(" "));
  expect((await a.said())[0]).toContain(SECRET);
});

test("with no other question, such a session is named after the day", async () => {
  const { a, remote } = await undoneFirst();
  expect((await a.sync()).branch).toMatch(/^plan\/session-\d{4}-/);
  expect(everythingIn(remote)).not.toContain(SECRET);
});

test("a fork carries neither the title nor the name of such a session", async () => {
  const { a, remote, session } = await undoneFirst();
  await a.tell("Batch or stream?");
  for (const words of [[], ["Another way"]]) {
    await a.ok("fork", "--session", session, ...words);
    await a.sync();
  }
  expect(remote("branch", "--format=%(refname:short)")).toBe("main\nplan/another-way\nplan/batch-or-stream-fork");
  expect(everythingIn(remote)).not.toContain(SECRET);
});

test("a question that is undone in a fork leaves the fork's first commit, title and origin", async () => {
  const { a, remote } = await alone({ begin: ["ask", "@claude", "--turns", "0", `Is ${SECRET} safe?`] });
  await a.ok("fork");
  await a.undo();
  await a.tell("Batch or stream?");
  expect((await a.sync()).branch).toBe("plan/batch-or-stream");
  expect(everythingIn(remote)).not.toContain(SECRET);
});

test("a plan that was brought in and undone does not name the session", async () => {
  const { a, remote } = await alone();
  writeFiles(a.top, { "PLAN.md": planText().replace("Chunked", `The \`${SECRET}\``) });
  await a.ok("review", join(a.top, "PLAN.md"));
  expect((await a.json("status")).session).toContain(SECRET);
  await a.undo();
  await a.undo();
  await a.sync();
  expect(everythingIn(remote)).not.toContain(SECRET);
});

test("a title that the user typed stays, though an undone question had the same word", async () => {
  const { a } = await alone();
  await a.tell(`Topic ${SECRET}`);
  await a.undo();
  expect(await a.sync()).toMatchObject({ session: "topic", branch: BRANCH });
});

test("the preview has every word that the push publishes, and none that it withholds", async () => {
  const { a, remote } = await alone();
  writeFiles(a.top, { "notes.txt": "First line\nattached_word\n" });
  await a.ok("ask", "@claude", "--turns", "0", "--file", join(a.top, "notes.txt"), "Read this");
  await draft(a, say(planText("An old_version.")));
  await a.ok("draft", "0");
  await a.ok("rename", "Export");
  await a.tell(SECRET);
  await a.undo();
  a.edit("Real time.", "An unsaved_edit.");
  const preview = (await a.ok("show", "transcript")).stdout;
  await a.sync();
  for (const word of ["attached_word", "old_version", "unsaved_edit", "test@example.invalid", "Topic"]) {
    expect(everythingIn(remote)).toContain(word.toLowerCase());
    expect(preview).toContain(word);
  }
  expect(preview).not.toContain(SECRET);
});

test("a comment and a check outlive a retried draft, and publish none of its words", async () => {
  const { a, b, remote } = await team();
  await draft(a, say(planText().replace("the header is stable.", `\`test -n ${SECRET}\``)));
  await a.ok("comment", "T1", "Is that enough?");
  await a.bf("verify", "T1", "--yes", "--no-review");
  await a.ok("retry", "@claude");
  expect((await a.ok("show", "transcript")).stdout).not.toContain(SECRET);
  await converge(a, b);
  expect(everythingIn(remote)).not.toContain(SECRET);
  expect((await b.entries()).map(({ kind }) => kind)).toEqual(expect.arrayContaining(["annotation", "evidence"]));
});

test("no path of the checkout or the home folder is pushed, and a check that had one is proven", async () => {
  const { a, remote } = await alone();
  const code = `\`\`\`sh\ncd ${a.dir} && cat ${a.env.HOME}/.npmrc\n\`\`\``;
  a.script.claude = [agree(`Run:\n\n${code}`, { summary: `see ${a.env.HOME}/x` })];
  await a.tell("How?");
  const plan = planText(`Add ${a.dir}/new.txt.`).replace(
    "the header is stable.",
    `\`cd / && test -f '${a.dir}/new.txt'\``,
  );
  await draft(a, say(plan));
  a.script.claude = [agree(`<<<<<<< SEARCH\nAdd ${a.dir}/new.txt.\n=======\nWrite ${a.dir}/new.txt.\n>>>>>>> REPLACE`)];
  await a.tell("Say write");
  expect(a.plan()).toContain("Write new.txt.");
  writeFiles(a.dir, { "new.txt": "new\n" });
  expect((await a.json("verify", "T1", "--yes", "--no-review")).tasks[0].state).toBe("verified");
  await a.sync();
  expect(everythingIn(remote)).not.toContain(a.top.toLowerCase());
});
