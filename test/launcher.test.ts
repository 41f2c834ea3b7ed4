import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scratchDir, writeFiles } from "./support/scratch.ts";

const project = join(import.meta.dirname, "..");
const says = (word) => `export async function start() { console.log("${word}"); }`;

/** The real launcher around a small program: as a checkout, or as npm installs it. */
function scratchPackage(sources, { installed = false } = {}) {
  const top = scratchDir();
  const root = join(top, installed ? "node_modules" : "my #1 checkout", "botference");
  const { engines } = JSON.parse(fs.readFileSync(join(project, "package.json"), "utf8"));
  const manifest = JSON.stringify({ type: "module", version: "1.2.3", engines });
  writeFiles(root, { "package.json": manifest, ...sources });
  fs.cpSync(join(project, "bin"), join(root, "bin"), { recursive: true });
  fs.symlinkSync(join(project, "node_modules"), join(root, "node_modules"), "junction");
  const home = join(top, "home");
  const launcher = join(root, "bin/bf.js");
  const run = ({ env = { HOME: home }, node = [] } = {}) =>
    new Promise((resolve) =>
      execFile(process.execPath, [...node, launcher], { cwd: top, env }, (error, stdout, stderr) =>
        resolve({ stdout, stderr, exit: error?.code ?? 0 }),
      ),
    );
  const dist = join(root, "dist");
  const bundles = () => (fs.existsSync(dist) ? fs.readdirSync(dist).sort() : []).map((name) => join(dist, name));
  return { top, root, home, dist, manifest, launcher, run, bundles };
}

const printed = (line) => ({ stdout: `${line}\n`, stderr: "", exit: 0 });

test("the first run bundles, and the next uses that bundle without esbuild", async () => {
  const { root, run, bundles } = scratchPackage(
    { "src/main.ts": "export async function start(options: object) { console.log(JSON.stringify(options)); }" },
    { installed: true },
  );
  const expected = printed(JSON.stringify({ packageRoot: root, version: "1.2.3" }));
  expect(await run()).toEqual(expected);
  fs.unlinkSync(join(root, "node_modules"));
  expect(await run()).toEqual(expected);
  expect(bundles()).toHaveLength(1);
});

test("a checkout never runs a stale bundle", async () => {
  const { root, run } = scratchPackage({
    "src/main.ts": 'export { start } from "./deep/start.ts";',
    "src/deep/start.ts": says("one"),
  });
  expect(await run()).toEqual(printed("one"));
  writeFiles(root, { "src/deep/start.ts": says("two") });
  expect(await run()).toEqual(printed("two"));
});

test("an install that cannot be written uses the user's cache, and notices an upgrade to the same version", async () => {
  // A file in the place of dist/ stops root too, which permissions do not.
  const { root, home, manifest, run } = scratchPackage({ "src/main.ts": says("one"), dist: "" }, { installed: true });
  const unpack = (files) => {
    writeFiles(root, files);
    for (const name of Object.keys(files)) fs.utimesSync(join(root, name), 499162500, 499162500);
  };
  unpack({ "package.json": manifest, "src/main.ts": says("one") });
  expect(await run()).toEqual(printed("one"));
  expect(fs.readdirSync(join(home, ".cache/botference/bundles"))).toHaveLength(1);
  unpack({ "package.json": manifest, "src/main.ts": says("two") });
  expect(await run()).toEqual(printed("two"));
});

test("with no cache folder either, it runs and leaves nothing behind", async () => {
  const { top, run } = scratchPackage({ "src/main.ts": says("one"), dist: "" });
  const temporary = join(top, "tmp");
  fs.mkdirSync(temporary);
  expect(await run({ env: { TMPDIR: temporary, XDG_CACHE_HOME: "relative" } })).toEqual(printed("one"));
  expect(fs.readdirSync(temporary)).toEqual([]);
  expect(fs.existsSync(join(top, "relative"))).toBe(false);
});

test("several first runs at once all work and leave one bundle", async () => {
  const { run, bundles } = scratchPackage({ "src/main.ts": says("one") });
  expect(await Promise.all([run(), run(), run()])).toEqual(Array(3).fill(printed("one")));
  expect(bundles()).toHaveLength(1);
});

test("a damaged or missing file is made again", async () => {
  const { run, bundles } = scratchPackage({ "src/main.ts": says("one") });
  await run();
  const [file] = bundles();
  const zeroed = (bytes) => Buffer.from(bytes).fill(0, bytes.length >> 1, (bytes.length >> 1) + 64);
  for (const damage of [zeroed, (bytes) => bytes.subarray(0, 2), () => ""]) {
    const damaged = Buffer.from(damage(fs.readFileSync(file)));
    fs.writeFileSync(file, damaged);
    expect(await run()).toEqual(printed("one"));
    expect(fs.readFileSync(file).equals(damaged)).toBe(false);
  }
  fs.rmSync(file);
  expect(await run()).toEqual(printed("one"));
  expect(bundles()).toEqual([file]);
});

test("the version of the caches stays the same until the sources change", async () => {
  const main = "export async function start() { console.log(BUILD_ID); }";
  const { root, run } = scratchPackage({ "src/main.ts": main, "src/other.ts": "" });
  const first = await run();
  expect(first.stdout).toMatch(/^\d+\n$/);
  expect(await run()).toEqual(first);
  writeFiles(root, { "src/other.ts": "// Changed." });
  expect((await run()).stdout).not.toBe(first.stdout);
});

test("a running process outlives the bundle that it started from", async () => {
  const { root, home, launcher, run, bundles } = scratchPackage({
    "src/lazy.ts": 'export const word = "lazy";',
    "src/main.ts": `import { once } from "node:events";
      export async function start() {
        console.log("waiting");
        await once(process.stdin.resume(), "end");
        process.exitCode = (await import("./lazy.ts")).word === "lazy" ? 7 : 1;
      }`,
  });
  const running = spawn(process.execPath, [launcher], { env: { HOME: home } });
  onTestFinished(() => void running.kill());
  await once(running.stdout, "data");
  writeFiles(root, { "src/main.ts": says("two") });
  expect(await run()).toEqual(printed("two"));
  expect(bundles()).toHaveLength(1);
  running.stdin.end();
  expect(await once(running, "close")).toEqual([7, null]);
});

test("a CommonJS package loaded on demand has the same exports as under Node", async () => {
  const { run } = scratchPackage({
    "src/main.ts": `export async function start() {
      const { hashBlob } = await import("isomorphic-git");
      const { default: which } = await import("which");
      await import("node:stream");
      console.log((await hashBlob({ object: "" })).oid, typeof which, typeof which.sync);
    }`,
  });
  const expected = printed("e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 function function");
  expect([await run(), await run()]).toEqual([expected, expected]);
});

test("text and patterns that are not ASCII mean the same in the bundle, fresh or kept", async () => {
  const { run } = scratchPackage({
    "src/main.ts": `export async function start() {
      const raw = new RegExp(String.raw\`[é😀]\`, "gu");
      console.log("é…😀状".replace(/[…😀]/gu, "-"), "é…😀状".replace(raw, "-"));
    }`,
  });
  expect([await run(), await run()]).toEqual(Array(2).fill(printed("é--状 -…-状")));
});

test("modules are loaded ahead only by the run that bundles", async () => {
  const { run } = scratchPackage({ "src/main.ts": says("one") + says("loading").replace("start", "loadModules") });
  expect([await run(), await run()]).toEqual([printed("loading\none"), printed("one")]);
});

test("V8 accepts the compiled code, and under other flags does without it", async () => {
  const { run, top } = scratchPackage({ "src/main.ts": says("one") });
  await run();
  writeFiles(top, {
    "spy.cjs": `const vm = require("node:vm");
      vm.Script = class extends vm.Script {
        constructor(...args) {
          super(...args);
          console.log(this.cachedDataRejected);
        }
      };`,
  });
  const spy = ["--require", join(top, "spy.cjs")];
  expect(await run({ node: spy })).toEqual(printed("false\none"));
  expect(await run({ node: [...spy, "--no-lazy"] })).toEqual(printed("true\none"));
});

test("sources that do not compile are named, and nothing is left behind", async () => {
  const { run, bundles } = scratchPackage({ "src/main.ts": "export const = 1;" });
  expect(await run()).toEqual({
    stdout: "",
    stderr: expect.stringMatching(/^error: .*src\/main.ts:1.*hint: /s),
    exit: 1,
  });
  expect(bundles()).toEqual([]);
});

test.each(["18.20.4", "20.9.0"])("Node %s is told that it is too old", async (version) => {
  const { top, run } = scratchPackage({ "src/main.ts": says("one") });
  writeFiles(top, { "old.cjs": `Object.defineProperty(process.versions, "node", { value: "${version}" });` });
  expect(await run({ node: ["--require", join(top, "old.cjs")] })).toEqual({
    stdout: "",
    stderr: expect.stringContaining(`error: bf needs Node 20.19 or newer, and this is Node ${version}.`),
    exit: 1,
  });
});
