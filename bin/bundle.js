// Bundles src/main.ts with its dependencies. Run by `npm run bundle`, and by the launcher when it finds no bundle.
const { randomUUID } = require("node:crypto");
const fs = require("node:fs");
const { isBuiltin } = require("node:module");
const { tmpdir } = require("node:os");
const path = require("node:path");
const { currentBundle, isBundle, isHeld, packageRoot, shelves } = require("./bundles.js");

/** Younger folders are never removed: another process may be writing one, or about to hold it. */
const GRACE_MS = 10 * 60 * 1000;

/** With DEV=true in the user's environment, Ink would look for an optional package and for its own manifest. */
const withoutDevtools = {
  name: "without-devtools",
  setup(build) {
    build.onResolve({ filter: /^react-devtools-core$/ }, ({ path }) => ({ path, namespace: "stub" }));
    build.onLoad({ filter: /^/, namespace: "stub" }, () => ({ contents: "export default {};" }));
    build.onLoad({ filter: /[\\/]ink[\\/]build[\\/]utils\.js$/ }, ({ path }) => ({
      contents: fs.readFileSync(path, "utf8").replace("process.env['DEV']", "undefined"),
    }));
  },
};

/**
 * Importing one of Node's modules loads every part of it that Node had put off; requiring it does not. Each importer
 * gets a stand-in of its own, because a shared one would become one more chunk to load.
 */
const requiredBuiltins = {
  name: "required-builtins",
  setup(build) {
    build.onResolve({ filter: /^(node:)?[a-z_/0-9]+$/ }, ({ path: name, kind, importer }) =>
      kind === "import-statement" && isBuiltin(name)
        ? { path: name, suffix: `?${path.relative(packageRoot, importer)}`, namespace: "builtin", sideEffects: false }
        : undefined,
    );
    build.onLoad({ filter: /^/, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = require(${JSON.stringify(path)});`,
    }));
  },
};

/** Under Node, `await import()` of a CommonJS package has named exports. Its chunk would have only the default one. */
const namedExports = {
  name: "named-exports",
  setup(build) {
    build.onResolve({ filter: /^[@a-z]/ }, async ({ path: name, kind, resolveDir }) => {
      if (kind !== "dynamic-import" || isBuiltin(name)) return undefined;
      const { path: file } = await build.resolve(name, { kind: "import-statement", resolveDir });
      const isCommonJs = /\.c?js$/.test(file) && !/^(import|export)[\s{*]/m.test(fs.readFileSync(file, "utf8"));
      return isCommonJs ? { path: name, namespace: "commonjs", pluginData: file } : undefined;
    });
    build.onLoad({ filter: /^/, namespace: "commonjs" }, ({ pluginData: file }) => {
      const names = new Set(["default", ...Object.keys(require(file))]);
      const list = [...names].map((name) => JSON.stringify(name)).join(", ");
      return { contents: `export { ${list} } from ${JSON.stringify(file)};`, resolveDir: packageRoot };
    });
  },
};

async function compile(outdir) {
  const esbuild = require("esbuild");
  try {
    await esbuild.build({
      absWorkingDir: packageRoot,
      entryPoints: ["src/main.ts"],
      outdir,
      outExtension: { ".js": ".mjs" },
      bundle: true,
      splitting: true,
      format: "esm",
      platform: "node",
      target: "node20.19",
      // Names stay, and lines stay short, so that a stack trace can be read.
      minifySyntax: true,
      minifyWhitespace: true,
      lineLimit: 200,
      // tsconfig.json is not installed, and a checkout must bundle as an install does.
      tsconfigRaw: {},
      jsx: "automatic",
      define: { "process.env.NODE_ENV": '"production"' },
      banner: { js: 'const require = globalThis.process.getBuiltinModule("module").createRequire(import.meta.url);' },
      plugins: [withoutDevtools, requiredBuiltins, namedExports],
      logLevel: "silent",
    });
  } finally {
    await esbuild.stop();
  }
}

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
