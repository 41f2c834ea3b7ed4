// The rule for what a seat may read, and the copy that is made by it. test/real tries both with the real CLIs.
import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { removeUnusedCopies, updateCopies } from "../../src/agents/copy.ts";
import { Progress } from "../../src/agents/progress.ts";
import { readableFiles, withheldAmong } from "../../src/agents/registry.ts";
import { describeView, viewOf, withOriginalPaths } from "../../src/agents/view.ts";
import { scratchRepo, writeFiles } from "../support/scratch.ts";

const json = JSON.stringify;
const blank = (...paths) => Object.fromEntries(paths.map((path) => [path, "words\n"]));
const claude = (...deny) => json({ permissions: { deny } });
const codex = (rules, head = 'extends = ":workspace"') =>
  `default_permissions = "p"\n[permissions.p]\n${head}\n[permissions.p.filesystem]\n${rules}\n`;
const agent = (keys) => `\uFEFF---\r\ndescription: Use it: often\r\n${keys}\r\nmode: primary\r\n---\r\nYou build.`;
const policy = (decision, priority, pattern) =>
  `[[rule]]\ntoolName = "read_file"\ndecision = "${decision}"\npriority = ${priority}\n${pattern ? `argsPattern = '${pattern}'\n` : ""}`;

function project(files, options) {
  const repo = scratchRepo({ files, ...options });
  const survey = (folders) => readableFiles({ cwd: repo.dir, folders }, repo.env);
  const withheld = async (folders) =>
    (await survey(folders)).trees.flatMap((tree) => tree.withheld).map((path) => path.replace(`${repo.dir}/`, ""));
  return { ...repo, survey, withheld };
}

test("what git ignores is withheld, apart from dependencies, CLAUDE.local.md and what the user adds", async () => {
  const { dir, top, git, withheld } = project({
    ".gitignore": "*.log\n/build\nnode_modules\nCLAUDE.local.md\n",
    ...blank("a.txt"),
  });
  writeFiles(
    dir,
    blank("forced.log", "new/a.txt", "new/a.log", "logs/x/a.log", "build/a", "build/docs/a.log", "CLAUDE.local.md"),
  );
  writeFiles(dir, blank("node_modules/x/a.log", "node_modules/x/.git/config", "broken/.git", "broken/a.txt"));
  git("add", "-f", "forced.log");
  git("init", "-q", "--bare", "store");
  git("init", "-q", "nested");
  writeFiles(dir, { "nested/.gitignore": "own", ...blank("nested/own", "nested/a.txt") });
  const always = [".git", "broken", "logs", "nested/.git", "nested/own", "new/a.log", "node_modules/x/.git", "store"];
  expect(await withheld()).toEqual([...always, "build"].sort());
  expect(await withheld([join(dir, "build/docs"), join(dir, "gone")])).toEqual([...always, "build/a"].sort());
  // `add_dirs` may name this very repository, for the sake of others.
  expect(await withheld([dir, join(dir, ".git")])).toEqual(await withheld());
  expect(await withheld([top])).toEqual(expect.arrayContaining([".git", "build", "new/a.log"]));
});

test("a session that is checked out shows a seat its plan, and none of its talk", async () => {
  const inSession = (...names) => names.map((name) => `.botference/sessions/export/${name}`);
  const { withheld } = project(blank(...inSession("implementation-plan.md", "transcript.md", "turns/000/0001.md")));
  expect(await withheld()).toEqual([...inSession("transcript.md", "turns"), ".git"]);
});

test("the settings of a package, or of an added repository, deny files in it", async () => {
  const { top, withheld } = project({
    ...blank("seed.sql", "web/seed.sql", "web/db/seed.sql", "api/keys/a", "api/a", "template/a"),
    "web/.claude/settings.json": claude("Read(/seed.sql)"),
    "api/.geminiignore": "/keys\n",
    "template/opencode.json": "{{ settings }}",
  });
  writeFiles(top, { ...blank("other/a.pem", "other/a.txt"), "other/.claude/settings.json": claude("Read(*.pem)") });
  const other = join(top, "other");
  expect(await withheld([other])).toEqual([".git", "api/keys", "template", "web/seed.sql", `${other}/a.pem`]);
});

const FILES = ["a.txt", "a.pem", "keys/a", "keys/public", "app/[id]/a", "app/(x)/a", "src/keys/a"];
test.each([
  [{ ".claude/settings.json": claude("Read(/keys/)", "Read(*.{PEM,crt})", "Edit(a.txt)", "Read") }, ["a.pem", "keys"]],
  [{ ".claude/settings.local.json": claude("Read(./app/[id]/**)", "Read(/app/(x)/a)") }, ["app"]],
  [{ ".claude/settings.json": json({ permissions: { ask: ["Read(keys)"] } }) }, ["keys", "src"]],
  [
    { "~/.claude/settings.json": claude("Read(~/alias/k*/a)", "Read(//**/*.pem)", "Read(/a.txt)") },
    ["a.pem", "keys/a"],
  ],
  [
    {
      "~/.codex/config.toml": codex(
        '":workspace_roots" = { keys = "deny", "keys/public" = "read", "**/*.pem" = "none" }',
      ),
    },
    ["a.pem", "keys/a"],
  ],
  [
    { "~/.codex/config.toml": codex('"~/alias/src" = "deny"'), ".codex/config.toml": codex('"~/alias/src" = "read"') },
    ["src"],
  ],
  [
    { "~/.codex/config.toml": codex('":workspace_roots" = { app = "write", "a.txt" = "read" }', "") },
    ["a.pem", "keys", "src"],
  ],
  [{ ".geminiignore": "\uFEFF/keys/*\r\n!public\r\n" }, ["keys/a"]],
  [
    { "~/.gemini/policies/a.toml": policy("ask_user", 1, "(?i)KEYS/") + policy("allow", 2, "public") },
    ["keys/a", "src"],
  ],
  [{ "~/.gemini/policies/a.toml": policy("deny", 1) }, []],
  [{ "opencode.json": json({ permission: { read: { "keys/*": "deny", "*/public": "allow" } } }) }, ["keys/a"]],
  [{ "~/.config/opencode/opencode.json": json({ permission: { read: { "*": "ask", "*.pem": "deny" } } }) }, ["a.pem"]],
  [
    {
      "~/.config/opencode/opencode.json": json({ permission: { read: { "*": "allow", "a.pem": "deny" } } }),
      "opencode.json": json({
        permission: "allow",
        agent: { build: { permission: { read: { "keys/*": "ask", "*.pem": "allow" } } } },
      }),
    },
    ["a.pem", "keys"],
  ],
  [{ ".opencode/agents/build.md": agent("permission:\r\n  read:\r\n\r\n    keys/*: deny") }, ["keys"]],
  [{ ".opencode/agent/x/y.md": agent('name: build\r\npermission: { read: { "*.pem": ask } }') }, ["a.pem"]],
  [{ ".opencode/agents/docs.md": agent('permission: { read: { "*": deny, "docs/*": allow } }') }, []],
  [
    {
      "~/.config/opencode/opencode.json": json({ default_agent: "mine" }),
      "~/.config/opencode/agents/mine.md": agent('permission: { read: { "*.pem": deny } }'),
      "opencode.json": json({ default_agent: "team" }),
      ".opencode/modes/team.md": agent('permission: { read: { "keys/*": deny } }'),
    },
    ["a.pem", "keys"],
  ],
])("%j denies %j to every seat", async (settings, expected) => {
  const { dir, env, withheld } = project(blank(...FILES), { folder: "my [old] repo" });
  symlinkSync(dir, join(env.HOME, "alias"));
  for (const [path, text] of Object.entries(settings))
    writeFiles(path[0] === "~" ? env.HOME : dir, { [path.replace("~/", "")]: text });
  expect(await withheld()).toEqual([".git", ...expected]);
});

test("a link is judged by where it leads, and a rule against a link is a rule against its target", async () => {
  const settings = { ".claude/settings.json": claude("Read(current)", "Read(keys/**)", "Read(node_modules/**)") };
  const { dir, env, survey } = project({
    ".gitignore": ".env\nnode_modules",
    ...settings,
    ...blank("prod.txt", "vault/a", "pkg/a"),
  });
  writeFiles(dir, blank(".env", "node_modules/a"));
  const links = {
    current: "prod.txt",
    keys: "vault",
    "node_modules/pkg": "../pkg",
    env: ".env",
    out: env.HOME,
    good: "pkg/a",
    loop: "loop",
  };
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(dir, path));
  const readable = await survey();
  const paths = ["prod.txt", "vault/a", "pkg/a", "env", "out/.gitconfig", "good", "loop", "gone"];
  expect(paths.filter((path) => readable.canRead(join(dir, path)))).toEqual(["pkg/a", "good"]);
});

test("a path from history is judged by its name, and all are withheld while settings cannot be read", async () => {
  const { dir, env } = project({ ".gitignore": "*.env\nbuild/\n", ".geminiignore": "keys/", ...blank("a.txt") });
  writeFiles(dir, blank("old/left.env"));
  symlinkSync("old", join(dir, "link"));
  const hidden = ["gone.env", ":(x).env", "build/a", "keys/gone", "old/left.env", "link/a.env"];
  const paths = ["a.txt", "old/gone.txt", ":(x)", "a.txt/once-a-folder", ...hidden];
  expect(await withheldAmong({ cwd: dir }, env, paths)).toEqual(new Set(hidden));
  writeFiles(dir, { "opencode.json": "{" });
  expect(await withheldAmong({ cwd: dir }, env, paths)).toEqual(new Set(paths));
});

test("a checkout whose git folder is elsewhere follows the same rule", async () => {
  const { dir, top, env } = project({ ".gitignore": ".env" });
  writeFiles(dir, blank(".env"));
  renameSync(join(dir, ".git"), join(top, "elsewhere"));
  const { trees } = await readableFiles({ cwd: dir, gitDir: join(top, "elsewhere") }, env);
  expect(trees[0].withheld).toEqual([join(dir, ".env")]);
});

test("a copy follows every change to the checkout and to the rule, and goes when the checkout has gone", async () => {
  const { dir, env, survey } = project({
    ".gitignore": ".env\nnode_modules",
    ...blank("a.txt", "b/c.txt", "d", "keys/a"),
  });
  writeFiles(dir, blank(".env", "node_modules/x"));
  for (const [path, target] of Object.entries({ good: join(dir, "b"), bad: ".env" }))
    symlinkSync(target, join(dir, path));
  async function update(cwd = dir) {
    const view = viewOf(await readableFiles({ cwd }, env), env);
    await updateCopies(view.copies, view.readable, new AbortController().signal);
    removeUnusedCopies(env);
    return view;
  }
  const view = await update();
  const copy = view.root;
  const listed = () => readdirSync(copy).sort();
  expect(listed()).toEqual([".git", ".gitignore", "a.txt", "b", "d", "good", "keys"]);
  expect(readFileSync(join(copy, "good/c.txt"), "utf8")).toBe("words\n");
  expect(withOriginalPaths(view, `See ${copy}/a.txt:1`)).toBe(`See ${dir}/a.txt:1`);
  expect(describeView(view, false)).toBe("5 files of this checkout; not .env, .git or your other files");
  const linked = viewOf(await survey(), env, true);
  expect(linked.folders).toEqual([join(dir, "node_modules")]);

  const untouched = statSync(join(copy, "b/c.txt")).ctimeMs;
  const { atime, mtime } = statSync(join(dir, "a.txt"));
  rmSync(join(dir, "d"));
  writeFiles(dir, { "a.txt": "other\n", "d/e": "", ".geminiignore": "keys" });
  utimesSync(join(dir, "a.txt"), atime, mtime);
  chmodSync(join(dir, "a.txt"), 0o444);
  await update();
  expect(listed()).toEqual([".geminiignore", ".git", ".gitignore", "a.txt", "b", "d", "good"]);
  expect([readFileSync(join(copy, "a.txt"), "utf8"), existsSync(join(copy, "d/e"))]).toEqual(["other\n", true]);
  expect(statSync(join(copy, "b/c.txt")).ctimeMs).toBe(untouched);

  rmSync(dir, { recursive: true });
  await update(scratchRepo().dir);
  expect(existsSync(copy)).toBe(false);
});

test("a copy has a note in place of a huge file, and links to a dependency folder unless too much of it is denied", async () => {
  const { dir, env, survey } = project({ ".gitignore": "node_modules\n.venv\n", ".geminiignore": "*.pem\n" });
  const many = Array.from({ length: 201 }, (_, n) => `.venv/${n}.pem`);
  writeFiles(dir, blank("a.txt", "film.mov", "node_modules/a.js", "node_modules/a.pem", ".venv/a.py", ...many));
  truncateSync(join(dir, "film.mov"), 1_000_000_000);
  const view = viewOf(await survey(), env, true);
  await updateCopies(view.copies, view.readable, new AbortController().signal);
  expect([view.folders, view.withheld]).toEqual([[join(dir, "node_modules")], [join(dir, "node_modules/a.pem")]]);
  const read = (path) => readFileSync(join(view.root, path), "utf8");
  expect(["a.txt", "node_modules/a.js", "film.mov"].map(read)).toEqual([
    "words\n",
    "words\n",
    expect.stringContaining("too large"),
  ]);
});

test("a path of the copy is never shown, even while it is streamed in pieces", () => {
  const events = [];
  const progress = new Progress((event) => events.push(event));
  progress.rewrite = (text) => text.replaceAll("/cache/copy", "/repo");
  for (const piece of ["See /ca", "che", "/copy/a.ts", " and/or more"]) progress.stream(piece);
  expect(events.map(({ text }) => text).join("")).toBe("See /repo/a.ts and/or more");
});

test("no seat starts where every file is denied", async () => {
  const { env, survey } = project({ ".claude/settings.json": claude("Read(**)") });
  const readable = await survey();
  const instead = expect.objectContaining({ cause: expect.stringContaining("Claude Code deny every file") });
  expect(() => viewOf(readable, env)).toThrow(expect.objectContaining({ instead }));
});
