import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { citeFiles } from "../../src/git/cites.ts";
import { scratchDir, scratchRepo, writeFiles } from "../support/scratch.ts";

const hashOf = (text) => createHash("sha256").update(text).digest("hex").slice(0, 16);

test("a file is hashed with CRLF read as LF, also across chunks", async () => {
  const dir = scratchDir();
  const long = "x".repeat(65_535);
  writeFiles(dir, { a: "é\r\nb", empty: "", long: `${long}\r\n${long}\r` });
  expect(await citeFiles(dir, ["a", "empty", "long", "gone", "a"])).toStrictEqual([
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
  expect(await citeFiles(dir, paths)).toStrictEqual(paths.map((path) => ({ path })));
  expect(await citeFiles(dir, ["link.ts"])).toEqual([{ path: "link.ts", hash: hashOf("a\n"), lines: 1 }]);
});

test("a short name stands for the files that end with it", async () => {
  const dir = scratchDir();
  writeFiles(dir, { "src/io/a.ts": "a\n", "x/b.ts": "1\n", "y/b.ts": "1\n2\n", "node_modules/p/c.ts": "c\n" });
  const [name, suffix, part, installed, shared] = await citeFiles(dir, ["a.ts", "io/a.ts", "o/a.ts", "c.ts", "b.ts"]);
  expect([name.hash, suffix.hash, part.hash, installed.hash]).toEqual([
    hashOf("a\n"),
    hashOf("a\n"),
    undefined,
    undefined,
  ]);
  expect(shared.lines).toBe(2);
  writeFiles(dir, { "x/b.ts": "changed\n" });
  expect((await citeFiles(dir, ["b.ts"]))[0].hash).not.toBe(shared.hash);
});
