// Keeps the bundle between runs:
//
//   bf-<Node>.cjs          the bundle
//   bf-<Node>.cache        a checksum, then V8's compiled code for the bundle (Node 20 keeps none itself)
//   bf-<Node>.<verb>.code  the same after a run of that verb, since V8 compiles a function only when it is called
//   history-<Node>.*       the same for the history server
//
// The checksum covers the state of the sources, the bundle and the code. So one comparison finds a bundle that is
// stale, damaged or half replaced, and V8, which crashes on damaged code, is never given any.
const fs = require("node:fs");
const path = require("node:path");
const { Script } = require("node:vm");
const { crc32 } = require("node:zlib");

const packageRoot = path.dirname(__dirname);
/** Claude Code waits for the history server on every turn, so that has a small bundle of its own. */
const [PROGRAM, ENTRY] = process.argv[2] === "--serve-history" ? ["history", "mcp/history"] : ["bf", "main"];
const NAME = `${PROGRAM}-${process.version}-${process.arch}`;
const VERB = /^-*([a-z-]{1,20})$/.exec(process.argv[2] ?? "")?.[1] ?? "other";
const CHECKSUM_BYTES = 4;

function filesUnder(folder) {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = folder + path.sep + entry.name;
    return entry.isDirectory() ? filesUnder(file) : file;
  });
}

/**
 * Changes when the sources may have. An installed copy changes only as a whole, so its manifest speaks for it: by its
 * change time, because an upgrade can keep the version, the size and the modification time.
 */
function sourceState() {
  const files = [path.join(packageRoot, "package.json")];
  if (path.basename(path.dirname(packageRoot)) !== "node_modules") {
    files.push(path.join(packageRoot, "node_modules", ".package-lock.json"));
    files.push(...filesUnder(__dirname), ...filesUnder(path.join(packageRoot, "src")));
  }
  const states = files.map((file) => {
    const stat = fs.statSync(file, { throwIfNoEntry: false });
    return stat ? `${file} ${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}` : "";
  });
  return states.join("\n");
}

/** Where the files may be, without their extension, best first. The user's cache serves a read-only install. */
function locations() {
  const { XDG_CACHE_HOME, LOCALAPPDATA, HOME } = process.env;
  const cache = [XDG_CACHE_HOME, LOCALAPPDATA, HOME && path.join(HOME, ".cache")].find(
    (folder) => folder && path.isAbsolute(folder),
  );
  const folders = [path.join(packageRoot, "dist")];
  if (cache) folders.push(path.join(cache, "botference", "bundles", crc32(packageRoot).toString(36)));
  return folders.map((folder) => path.join(folder, NAME));
}

function checksumOf(state, source, code) {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32BE(crc32(code, crc32(source, crc32(state))));
  return checksum;
}

/** The bundle that is kept at a location, if it and the compiled code in that file are whole and current. */
function read(location, extension, state) {
  try {
    const [cache, source] = [fs.readFileSync(location + extension), fs.readFileSync(`${location}.cjs`)];
    const code = cache.subarray(CHECKSUM_BYTES);
    if (!checksumOf(state, source, code).equals(cache.subarray(0, CHECKSUM_BYTES))) return undefined;
    return { source, script: new Script(source.toString(), { filename: `${location}.cjs`, cachedData: code }) };
  } catch {
    return undefined;
  }
}

/** Replaces a file in one step, since another run may be reading or writing it. Returns whether it could. */
function write(file, content) {
  const draft = `${file}.${process.pid}.tmp`;
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(draft, content);
    fs.renameSync(draft, file);
    return true;
  } catch {
    fs.rm(draft, () => {});
    return false;
  }
}

function writeCode(file, state, { source, script }) {
  const code = script.createCachedData();
  return write(file, Buffer.concat([checksumOf(state, source, code), code]));
}

/** The bundle, as a function of `module` and `require`. Where nothing can be written, each run makes its own. */
async function loadProgram() {
  const state = sourceState();
  for (const location of locations()) {
    const ready = read(location, `.${VERB}.code`, state);
    const kept = ready ?? read(location, ".cache", state);
    if (!kept) continue;
    if (!ready) process.once("exit", (code) => code === 0 && writeCode(`${location}.${VERB}.code`, state, kept));
    return kept.script.runInThisContext();
  }
  const source = await require("./bundle.js").bundle(packageRoot, `src/${ENTRY}.ts`);
  const made = { source, script: new Script(source, { filename: `${NAME}.cjs` }) };
  locations().some((location) => write(`${location}.cjs`, source) && writeCode(`${location}.cache`, state, made));
  return made.script.runInThisContext();
}

module.exports = { loadProgram, packageRoot };
