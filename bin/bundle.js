// Bundles a program of src/ when the sources have changed, and keeps it in one file with V8's compiled code for it.
const fs = require("node:fs");
const path = require("node:path");
const { Script } = require("node:vm");
const { crc32 } = require("node:zlib");

/** The exports of `entry`, such as `src/main.ts`. Where no file can be written, every run bundles. */
async function load(root, entry) {
  const buildId = buildIdOf(root);
  const name = `${path.basename(entry, ".ts")}-${process.version}-${process.arch}.bundle`;
  const files = cacheFolders(root).map((folder) => path.join(folder, name));
  for (const file of files) {
    const kept = read(file, buildId);
    if (kept) return exportsOf(kept);
  }
  const source = await bundle(root, entry, buildId);
  const script = new Script(source, { filename: "bf.bundle" });
  const program = exportsOf(script);
  // V8 compiles a function only when it is first called, so the modules are loaded before their code is saved.
  await program.loadModules?.();
  files.some((file) => write(file, buildId, source, script.createCachedData()));
  return program;
}

function exportsOf(script) {
  const program = { exports: {} };
  script.runInThisContext()(program, require);
  return program.exports;
}

/** A number that changes with the sources. An installed copy changes only as a whole, so its package.json is enough. */
function buildIdOf(root) {
  const isInstalled = path.basename(path.dirname(root)) === "node_modules";
  const filesIn = (folder) =>
    fs.readdirSync(path.join(root, folder), { recursive: true }).map((name) => `${folder}/${name}`);
  const sources = isInstalled ? [] : ["node_modules/.package-lock.json", ...filesIn("bin"), ...filesIn("src")];
  // The change time is used because npm gives every file that it unpacks the same modification time.
  const stats = ["package.json", ...sources].map((name) => fs.statSync(`${root}/${name}`, { throwIfNoEntry: false }));
  return crc32(stats.map((stat) => `${stat?.size} ${stat?.ctimeMs}`).join());
}

/** `dist/`, then the user's cache folder, for an install that cannot be written. */
function cacheFolders(root) {
  const { XDG_CACHE_HOME, LOCALAPPDATA, HOME } = process.env;
  const cache = [XDG_CACHE_HOME, LOCALAPPDATA, HOME && `${HOME}/.cache`].find((each) => each && path.isAbsolute(each));
  return [path.join(root, "dist"), ...(cache ? [path.join(cache, "botference/bundles", `${crc32(root)}`)] : [])];
}

async function bundle(root, entry, buildId) {
  const esbuild = require("esbuild");
  const building = esbuild.build({
    absWorkingDir: root,
    entryPoints: [entry],
    write: false,
    bundle: true,
    platform: "node",
    target: "node20.19",
    banner: { js: '(function (module, require) { "use strict";' },
    footer: { js: "})" },
    // The version of every cache in src/git/cache.ts.
    define: { BUILD_ID: `${buildId}` },
    // Code that comes from V8's cache cannot call import(), so Node's own modules are required.
    supported: { "dynamic-import": false },
    // Names stay, so that a stack trace can be read.
    minifySyntax: true,
    minifyWhitespace: true,
    // tsconfig.json is not installed, and a checkout must bundle as an install does.
    tsconfigRaw: {},
    logLevel: "silent",
  });
  const { text } = (await building.finally(esbuild.stop)).outputFiles[0];
  // All ASCII is read three times as fast. esbuild escapes strings, but leaves the `…` in a pattern such as /[.…]/.
  return text.replace(/[\u0080-\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

// The file is a checksum, the source's length, the source, then the code. The checksum starts from `buildId`, so it
// fails for a stale file as well as for a damaged one, which could crash V8.
function read(file, buildId) {
  try {
    const bytes = fs.readFileSync(file);
    if (bytes.readUInt32BE(0) !== crc32(bytes.subarray(4), buildId)) return undefined;
    const end = 8 + bytes.readUInt32BE(4);
    return new Script(bytes.toString("latin1", 8, end), { filename: "bf.bundle", cachedData: bytes.subarray(end) });
  } catch {
    return undefined;
  }
}

/** Replaces the file in one step, since another run may be reading or writing it. Returns whether it could. */
function write(file, buildId, source, code) {
  const bytes = Buffer.concat([Buffer.alloc(8), Buffer.from(source), code]);
  bytes.writeUInt32BE(Buffer.byteLength(source), 4);
  bytes.writeUInt32BE(crc32(bytes.subarray(4), buildId), 0);
  const draft = `${file}.${process.pid}.tmp`;
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(draft, bytes);
    fs.renameSync(draft, file);
    return true;
  } catch {
    fs.rm(draft, () => {});
    return false;
  }
}

module.exports = { load };
