// Makes a bundle and puts it on a shelf. Run by `npm run bundle`, and by the launcher when it finds no bundle.
const { randomUUID } = require("node:crypto");
const fs = require("node:fs");
const { tmpdir } = require("node:os");
const path = require("node:path");
const { currentBundle, isBundle, isHeld, shelves } = require("./bundles.js");
const { compile } = require("./compile.js");

/** Younger folders are never removed: another process may be writing one, or about to hold it. */
const GRACE_MS = 10 * 60 * 1000;

function remove(folder) {
  fs.rmSync(folder, { recursive: true, force: true });
}

/** A new folder on the first shelf that can be written; failing that, on a private one that lasts for this run. */
function newDraft() {
  for (const shelf of shelves()) {
    const draft = path.join(shelf, `draft-${randomUUID()}`);
    try {
      fs.mkdirSync(draft, { recursive: true });
      return draft;
    } catch {
      // Read-only, or somebody else's: try the next.
    }
  }
  const shelf = fs.mkdtempSync(path.join(tmpdir(), "botference-"));
  process.on("exit", () => remove(shelf));
  return path.join(shelf, "draft");
}

function removeOthers(kept) {
  const shelf = path.dirname(kept);
  for (const name of fs.readdirSync(shelf)) {
    const folder = path.join(shelf, name);
    try {
      if (folder !== kept && Date.now() - fs.statSync(folder).mtimeMs > GRACE_MS && !isHeld(folder)) remove(folder);
    } catch {
      // Another run removed it first, or it is not ours to remove.
    }
  }
}

/** Makes the bundle for a stamp and returns its folder. Of several runs at once, the first to finish serves them all. */
async function bundle(stamp) {
  const draft = newDraft();
  const folder = path.join(path.dirname(draft), stamp);
  try {
    await compile(draft);
    try {
      fs.renameSync(draft, folder);
    } catch {
      if (!isBundle(folder)) {
        // What is left of a bundle that a cache cleaner went through.
        remove(folder);
        fs.renameSync(draft, folder);
      }
    }
  } finally {
    remove(draft);
  }
  removeOthers(folder);
  return folder;
}

module.exports = { bundle };

if (require.main === module) {
  bundle(currentBundle().stamp).then(
    (folder) => process.stdout.write(`${folder}\n`),
    (error) => {
      process.stderr.write(`error: ${error.message}\n`);
      process.exitCode = 1;
    },
  );
}
