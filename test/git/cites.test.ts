import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { citeFiles, isIgnored } from "../../src/git/cites.ts";
import { Repo } from "../../src/git/repo.ts";
import { scratchDir, scratchRepo, writeFiles } from "../support/scratch.ts";

const env = { PATH: process.env.PATH };
const cite = async (root, paths) => citeFiles(await Repo.open(root, env).catch(() => ({ root, env })), paths);
const hashOf = (text) => createHash("sha256").update(text).digest("hex").slice(0, 16);

test("a file is hashed with CRLF read as LF, also across chunks", async () => {
  const dir = scratchDir();
  const long = "x".repeat(65_535);
  writeFiles(dir, { a: "é\r\nb", empty: "", long: `${long}\r\n${long}\r` });
  expect(await cite(dir, ["a", "empty", "long", "gone", "a"])).toStrictEqual([
    { path: "a", hash: hashOf("é\nb"), lines: 2 },
    { path: "empty", hash: hashOf(""), lines: 0 },
    { path: "long", hash: hashOf(`${long}\n${long}\r`), lines: 2 },
    { path: "gone" },
  ]);
});

test("only regular files inside the repository are read", async () => {
  const { top, dir } = scratchRepo({ files: { "src/a.ts": "a\n" } });
  writeFiles(top, { "outside.txt": "x\n" });
  symlinkSync(top, join(dir, "up"));
  symlinkSync(".git/config", join(dir, "settings"));
  symlinkSync("src/a.ts", join(dir, "link.ts"));
  execFileSync("mkfifo", [join(dir, "pipe")]);
  const paths = ["../outside.txt", join(top, "outside.txt"), "up/outside.txt", "outside.txt", "pipe", "src", "a\0"];
  paths.push(".git/config", "config", "settings");
  expect(await cite(dir, paths)).toStrictEqual(paths.map((path) => ({ path })));
  expect(await cite(dir, ["link.ts"])).toEqual([{ path: "link.ts", hash: hashOf("a\n"), lines: 1 }]);
});

test("outside a repository too, a short name stands for the files that end with it", async () => {
  const dir = scratchDir();
  writeFiles(dir, { "src/io/a.ts": "a\n", "x/b.ts": "1\n", "y/b.ts": "1\n2\n", "node_modules/p/c.ts": "c\n" });
  const [name, suffix, part, installed, shared] = await cite(dir, ["a.ts", "io/a.ts", "o/a.ts", "c.ts", "b.ts"]);
  expect([name.hash, suffix.hash, part.hash, installed.hash]).toEqual([
    hashOf("a\n"),
    hashOf("a\n"),
    undefined,
    undefined,
  ]);
  expect(shared.lines).toBe(2);
  writeFiles(dir, { "x/b.ts": "changed\n" });
  expect((await cite(dir, ["b.ts"]))[0].hash).not.toBe(shared.hash);
});

test("in a repository, a short name means the files that git does not ignore, whatever their folders are called", async () => {
  const tracked = ["src/coverage/report.ts", "dist/kept.js", ".storybook/main.ts", "src/export.js", "src/é b.md"];
  const files = { ...Object.fromEntries(tracked.map((path) => [path, "a\n"])), ".gitignore": "build/\n" };
  const { dir, git } = scratchRepo({ files });
  const inner = scratchRepo({ files: { "lib/inner.c": "a\n" } });
  git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.dir, "vendor");
  writeFiles(dir, { "build/export.js": "built\n", "build/only.js": "built\n", "src/new.ts": "a\n" });
  const names = ["report.ts", "kept.js", "main.ts", "export.js", "b.md", "inner.c", "new.ts"];
  expect(await cite(dir, [...names, "only.js"])).toEqual([
    ...names.map((path) => ({ path, hash: hashOf("a\n"), lines: 1 })),
    { path: "only.js" },
  ]);
  const repo = await Repo.open(dir, env);
  const ignored = ["build/export.js", "build/gone.js", "src/export.js", "export.js", "vendor/lib/inner.c"];
  expect(await Promise.all(ignored.map((path) => isIgnored(repo, path)))).toEqual([true, true, false, false, false]);
});
