// Keeps the bundle between runs, as two files:
//
//   bf-<Node>.cjs     the bundle
//   bf-<Node>.cache   a checksum, then V8's compiled code for the bundle (Node 20 keeps none itself)
//
// The checksum covers the state of the sources, the bundle and the code. So one comparison finds a bundle that is
// stale, damaged or half replaced, and V8, which crashes on damaged code, is never given any.
const fs = require("node:fs");
const path = require("node:path");
const { compileFunction } = require("node:vm");
const { crc32 } = require("node:zlib");

const packageRoot = path.dirname(__dirname);
const NAME = `bf-${process.version}-${process.arch}`;
const PARAMETERS = ["module", "require"];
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

/** The program that is kept at a location, if it is whole and current. */
function read(location, state) {
  try {
    const [source, cache] = [fs.readFileSync(`${location}.cjs`), fs.readFileSync(`${location}.cache`)];
    const code = cache.subarray(CHECKSUM_BYTES);
    if (!checksumOf(state, source, code).equals(cache.subarray(0, CHECKSUM_BYTES))) return undefined;
    return compileFunction(source.toString(), PARAMETERS, { filename: `${location}.cjs`, cachedData: code });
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

/** The bundle, as a function of `module` and `require`. Where nothing can be written, each run makes its own. */
async function loadProgram() {
  const state = sourceState();
  for (const location of locations()) {
    const kept = read(location, state);
    if (kept) return kept;
  }
  const source = await require("./bundle.js").bundle(packageRoot);
  const program = compileFunction(source, PARAMETERS, { filename: `${NAME}.cjs`, produceCachedData: true });
  const cache = Buffer.concat([checksumOf(state, source, program.cachedData), program.cachedData]);
  locations().some((location) => write(`${location}.cjs`, source) && write(`${location}.cache`, cache));
  return program;
}

module.exports = { loadProgram, packageRoot };
