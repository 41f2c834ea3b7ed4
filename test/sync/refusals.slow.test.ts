import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { hook } from "../git/support.ts";
import { writeFiles } from "../support/scratch.ts";
import { alone, BRANCH, FOLDER, team } from "./support.ts";

const SECRET = ["s3", "cr", "et-word"].join("");

async function serve(handle) {
  const server = createServer(handle);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(undefined)));
  const stop = () => {
    server.closeAllConnections();
    server.close();
  };
  onTestFinished(stop);
  return { host: `127.0.0.1:${server.address().port}`, stop };
}

function commit(who, files, message) {
  writeFiles(who.dir, files);
  who.git("add", "-A");
  who.git("commit", "-qm", message);
}

test("the remote is the branch's pushRemote, else pushDefault, else origin, else the only one", async () => {
  const { a, url } = await alone();
  const chosen = async (...args) => (await a.sync("--dry-run", ...args)).remote;
  a.git("remote", "rename", "origin", "only");
  expect(await chosen()).toBe("only");
  a.git("remote", "add", "second", url);
  expect(await a.refused()).toContain("Name only or second");
  a.git("remote", "add", "origin", url);
  expect(await chosen()).toBe("origin");
  a.git("config", "remote.pushDefault", "second");
  expect(await chosen()).toBe("second");
  a.git("config", `branch.${BRANCH}.remote`, "only");
  expect(await chosen()).toBe("second");
  a.git("config", `branch.${BRANCH}.pushRemote`, "only");
  expect([await chosen(), await chosen("origin")]).toEqual(["only", "origin"]);
  expect(await a.refused("nowhere")).toContain("no remote called nowhere");
  expect(await a.refused(`http://me:${SECRET}@127.0.0.1/x`)).not.toContain(SECRET);
});

test("no remote, and no repository at the remote", async () => {
  const { a } = await alone();
  a.git("remote", "set-url", "origin", join(a.top, "absent.git"));
  expect(await a.refused()).toContain("There is no repository at the address of origin.");
  a.git("remote", "remove", "origin");
  expect(await a.refused()).toContain("git remote add origin");
});

test.each([
  (host) => `http://me:${SECRET}@${host}/x.git`,
  (host) => `http://${SECRET}@${host}/x.git`,
  (host) => `http://${host}/x.git?token=${SECRET}`,
])("a refused login and being offline are told apart, and show no credential %#", async (urlAt) => {
  const { a } = await alone();
  const { host, stop } = await serve((_, response) => response.writeHead(401, { "WWW-Authenticate": "Basic" }).end());
  a.git("remote", "set-url", "origin", urlAt(host));
  a.env.GIT_TERMINAL_PROMPT = "0";
  const denied = await a.refused();
  stop();
  const offline = await a.refused();
  expect(denied).toContain("origin did not let you in.");
  expect(offline).toContain("Cannot reach origin.");
  expect(denied + offline).not.toContain(SECRET);
});

test("an interrupt stops a remote that hangs", async () => {
  const { a } = await alone();
  const interrupt = new AbortController();
  const { host } = await serve(() => interrupt.abort());
  a.git("remote", "set-url", "origin", `http://${host}/x.git`);
  expect(await a.bf("sync", { signal: interrupt.signal })).toMatchObject({
    exit: 130,
    stderr: expect.stringContaining("Interrupted while talking to origin."),
  });
});

test("a hook that declines is quoted harmlessly, and a later sync works", async () => {
  const { a, remote } = await alone();
  hook(a, "pre-receive", `printf 'Plans need a ticket \\033]0;title\\007\\n' >&2; exit 1`);
  remote("config", "core.hooksPath", join(a.dir, ".git/hooks"));
  const said = await a.refused();
  expect(said).toMatch(/origin declined the push[\s\S]*Plans need a ticket/);
  expect(said).not.toContain("\x1b");
  remote("config", "--unset", "core.hooksPath");

  hook(a, "pre-push", `rm "$0"; echo 'Lint failed' >&2; exit 1`);
  expect(await a.refused()).toMatch(/Lint failed[\s\S]*pre-push hook/);
  expect(await a.sync()).toMatchObject({ pushed: 1 });
});

test("a different session of the same name is refused", async () => {
  const { a, cloneAs, remote } = await alone();
  const b = cloneAs("teammate");
  await b.ok("new", "Topic");
  await a.sync();
  expect(await b.refused()).toMatch(/a different session called topic[\s\S]*bf rename --name/);
  remote("update-ref", `refs/heads/${BRANCH}`, "main");
  expect(await b.refused()).toContain("without this session");
});

test("a newer format on the remote is refused before anything moves", async () => {
  const { a, reviewer } = await team();
  const other = reviewer();
  other.commit({ [`${FOLDER}/turns/000/0009-user-abcdefghijkl.md`]: "---\nformat: 99\n---\n" });
  other.git("push", "-q");
  await a.tell("Meanwhile");
  expect(await a.refused()).toContain("Upgrade bf");
});

test("an empty remote does not get the commits that the session began on", async () => {
  const { a, remote } = await alone({ pushMain: false });
  expect(await a.refused()).toMatch(/1 commit that is not the session's:\n {2}\w{8} Start\n.*`git push origin main`/);
  expect(remote("for-each-ref")).toBe("");
  a.git("push", "-q", "origin", "main");
  expect(await a.sync()).toMatchObject({ pushed: 1 });
});

test("the user's commits on the branch are refused if they reach outside the session's folder", async () => {
  const { a, remote } = await team();
  const published = a.tip();
  a.git("switch", "-q", BRANCH);
  commit(a, { [`${FOLDER}/notes.md`]: "Notes\n" }, "Notes on the plan");
  commit(a, { [`${FOLDER}-2/x.md`]: "Private\n" }, "Private work");
  for (const said of [await a.refused(), await a.refused("--dry-run")]) {
    expect(said).toContain("Private work");
    expect(said).not.toContain("Notes on the plan");
    expect(said).toContain("run `bf sync --all`");
  }
  a.git("branch", "feature");
  expect(await a.refused()).not.toContain("git push");
  expect(remote("rev-parse", BRANCH)).toBe(published);
  expect((await a.sync("--all", "--dry-run")).outgoing).toHaveLength(2);
  expect(await a.sync("--all")).toMatchObject({ pushed: 2 });
});

test("a merge that brings in a change of its own is refused", async () => {
  const { a, reviewer } = await team();
  reviewer().advanceMain();
  a.git("fetch", "-q");
  a.git("switch", "-q", BRANCH);
  a.git("merge", "-q", "--no-commit", "origin/main");
  commit(a, { "private.txt": "Private\n" }, "Merge and more");
  expect(await a.refused()).toMatch(/1 commit that is not the session's:\n {2}\w{8} Merge and more/);
});

test("the remote itself says what is published, not a stale tracking branch", async () => {
  const { a, url, remote, cloneAs } = await alone();
  const start = a.git("rev-parse", "main");
  commit(a, { "work.txt": "Work\n" }, "Earlier work");
  a.git("push", "-q", "origin", "main");
  await a.ok("new", "Second");
  remote("update-ref", "refs/heads/main", start);
  expect(await a.refused()).toContain("Earlier work");

  a.git("update-ref", "refs/remotes/origin/main", start);
  a.git("push", "-q", url, "main");
  const b = cloneAs("teammate");
  commit(b, { "more.txt": "More\n" }, "Later work");
  b.git("push", "-q");
  expect(await a.sync()).toMatchObject({ pushed: 1 });
});

test("a conflict outside the session's folder is left to git, and the steps that it gives work", async () => {
  const { a, reviewer, remote } = await team();
  const other = reviewer();
  other.commit({ "notes.txt": "Theirs\n" });
  other.git("push", "-q");
  a.git("switch", "-q", BRANCH);
  commit(a, { "notes.txt": "Mine\n" }, "Add notes");
  a.git("switch", "-q", "main");
  await a.tell("Second");

  const said = await a.refused("--ours");
  expect(said).toMatch(/Files outside the session were changed .* both here and on origin:\n {2}notes\.txt/);
  const [change, merge] = [...said.matchAll(/git ([^`&]*\w)/g)].map(([, words]) => words.split(" "));
  a.git(...change);
  expect(() => a.git(...merge)).toThrow();
  commit(a, { "notes.txt": "Both\n" }, "Merge the notes");
  await a.ok(.../`bf (sync [^`]*--all[^`]*)`/.exec(await a.refused())[1].split(" "));
  expect([remote("show", `${BRANCH}:notes.txt`), await a.said()]).toEqual(["Both", ["First", "Second"]]);
});

test("a hint names the remote and the session, where they are not the usual ones", async () => {
  const { a, reviewer, remote } = await team();
  const other = reviewer();
  other.commit({ [`${FOLDER}/notes.md`]: "Theirs\n" });
  other.git("push", "-q");
  a.git("switch", "-q", BRANCH);
  commit(a, { [`${FOLDER}/notes.md`]: "Mine\n" }, "Add notes");
  a.git("switch", "-q", "main");
  a.git("remote", "rename", "origin", "team");
  await a.ok("new", "Other");
  const [, args] = /`bf ([^`]*)`/.exec(await a.refused("team", "--session", "topic"));
  await a.ok(...args.split(" "));
  expect(remote("show", `${BRANCH}:${FOLDER}/notes.md`)).toBe("Mine");
});
