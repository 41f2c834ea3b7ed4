import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { extname, join } from "node:path";
import { build } from "esbuild";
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
  expect(bundles().map((file) => extname(file))).toEqual([".cache", ".cjs", ".code"]);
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
  await run();
  expect(bundles()).toHaveLength(3);
});

test("a damaged or missing file is made again", async () => {
  const { run, bundles } = scratchPackage({ "src/main.ts": says("one") });
  await run();
  await run();
  const [cache, bundle, code] = bundles();
  const zeroed = (bytes) => Buffer.from(bytes).fill(0, bytes.length >> 1, (bytes.length >> 1) + 64);
  for (const file of [code, bundle, cache]) {
    for (const damage of [zeroed, (bytes) => bytes.subarray(0, 2), () => ""]) {
      // A verb's own code is preferred to the bundle's.
      if (file === cache) fs.rmSync(code, { force: true });
      const damaged = Buffer.from(damage(fs.readFileSync(file)));
      fs.writeFileSync(file, damaged);
      expect(await run()).toEqual(printed("one"));
      expect(fs.readFileSync(file).equals(damaged)).toBe(false);
    }
    fs.rmSync(file);
    expect(await run()).toEqual(printed("one"));
    expect(bundles()).toContain(file);
  }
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
  expect(bundles()).toHaveLength(2);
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
  // The second of these runs from the code that the first leaves.
  expect([await run({ node: spy }), await run({ node: spy })]).toEqual(Array(2).fill(printed("false\none")));
  expect(await run({ node: [...spy, "--no-lazy"] })).toEqual(printed("true\none"));
});

test("`bf --help` starts no library", async () => {
  const options = { absWorkingDir: project, bundle: true, packages: "external", platform: "node", format: "esm" };
  const { inputs } = (await build({ ...options, entryPoints: ["src/main.ts"], write: false, metafile: true })).metafile;
  const loaded = new Set(["src/main.ts"]);
  for (const file of loaded) {
    for (const { path, kind } of inputs[file]?.imports ?? []) if (kind === "import-statement") loaded.add(path);
  }
  expect([...loaded]).toContain("src/commands/overview.ts");
  expect([...loaded].filter((name) => !/^(src\/|node:|\.)/.test(name))).toEqual([]);
});

test("the launcher is under 200 lines", () => {
  const texts = fs.readdirSync(join(project, "bin")).map((name) => fs.readFileSync(join(project, "bin", name), "utf8"));
  expect(texts.join("").split("\n").length).toBeLessThan(200);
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
