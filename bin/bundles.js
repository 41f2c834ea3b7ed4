// Where bundles are kept. Each is a folder named after the state of the sources, complete before it gets that name,
// and never changed afterwards. This file runs at every start, so it loads nothing that Node has not loaded already.
const fs = require("node:fs");
const path = require("node:path");

const packageRoot = path.dirname(__dirname);
const ENTRY = "main.js";
const HOLDER = "held-by-";

/** Two 32-bit multiplicative hashes: loading node:crypto would cost more than the rest of the launcher. */
function hash(text) {
  let a = 0x811c9dc5;
  let b = text.length;
  for (let i = 0; i < text.length; i++) {
    a = Math.imul(a ^ text.charCodeAt(i), 0x01000193);
    b = Math.imul(b ^ (b >>> 15) ^ text.charCodeAt(i), 0x5bd1e995);
  }
  return (a >>> 0).toString(36) + (b >>> 0).toString(36);
}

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
function sourceStamp() {
  const files = [path.join(packageRoot, "package.json")];
  if (path.basename(path.dirname(packageRoot)) !== "node_modules") {
    files.push(path.join(packageRoot, "node_modules", ".package-lock.json"));
    files.push(...filesUnder(__dirname), ...filesUnder(path.join(packageRoot, "src")));
  }
  const states = files.map((file) => {
    const stat = fs.statSync(file, { throwIfNoEntry: false });
    return stat ? `${file.slice(packageRoot.length)} ${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}` : "";
  });
  // A bundle's compiled code is for one build of Node.
  return hash([process.version, process.arch, ...states].join("\n"));
}

/** The folders that may hold bundles, best first. The user's cache serves an install that they cannot write to. */
function shelves() {
  const { XDG_CACHE_HOME, LOCALAPPDATA, HOME } = process.env;
  const cache = [XDG_CACHE_HOME, LOCALAPPDATA, HOME && path.join(HOME, ".cache")].find(
    (folder) => folder && path.isAbsolute(folder),
  );
  const dist = path.join(packageRoot, "dist");
  return cache ? [dist, path.join(cache, "botference", "bundles", hash(packageRoot))] : [dist];
}

function isBundle(folder) {
  return fs.existsSync(path.join(folder, ENTRY));
}

/** The stamp of the sources as they are, and the folder of their bundle if there is one. */
function currentBundle() {
  const stamp = sourceStamp();
  const folders = shelves().map((shelf) => path.join(shelf, stamp));
  return { stamp, folder: folders.find(isBundle) };
}

/** Marks a bundle as in use until this process ends, since its chunks load on demand. Returns the file to run. */
function hold(folder) {
  const mark = path.join(folder, HOLDER + process.pid);
  const attempt = (action) => {
    try {
      action();
    } catch {
      // A read-only install takes no mark, and a mark left behind names a dead process.
    }
  };
  attempt(() => fs.writeFileSync(mark, ""));
  process.on("exit", () => attempt(() => fs.unlinkSync(mark)));
  return path.join(folder, ENTRY);
}

function isHeld(folder) {
  return fs.readdirSync(folder).some((name) => {
    if (!name.startsWith(HOLDER)) return false;
    try {
      return process.kill(Number(name.slice(HOLDER.length)), 0);
    } catch (error) {
      return error.code === "EPERM";
    }
  });
}

module.exports = { currentBundle, hold, isBundle, isHeld, packageRoot, shelves };
