// Runs a bundle. Each chunk is a script with V8's compiled code beside it, which spares a command most of its start-up:
// Node 20 keeps no such cache itself, and takes none for an ES module.
const { readFileSync } = require("node:fs");
const path = require("node:path");
const { Script } = require("node:vm");

function codeOf(file) {
  try {
    return readFileSync(`${file}.code`);
  } catch {
    // V8 then compiles the chunk, as it does when it rejects the code of another Node.
    return undefined;
  }
}

/** Gives the exports of the chunk at `entry`. */
function importBundle(entry) {
  const chunks = new Map();

  function run(name) {
    if (!chunks.has(name)) {
      const filename = path.join(path.dirname(entry), name);
      const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData: codeOf(filename) });
      const chunk = { exports: {} };
      chunk.ready = script.runInThisContext()(chunk, requireChunk, importChunk);
      chunks.set(name, chunk);
    }
    return chunks.get(name);
  }

  function requireChunk(name) {
    if (!name.startsWith("./")) return require(name);
    const chunk = run(name);
    if (chunk.ready) throw new Error(`${name} has a top-level await, so it can only be imported dynamically.`);
    return chunk.exports;
  }

  async function importChunk(name) {
    const chunk = run(name);
    await chunk.ready;
    return chunk.exports;
  }

  return importChunk(`./${path.basename(entry)}`);
}

module.exports = { importBundle };
