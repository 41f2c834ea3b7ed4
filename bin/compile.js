// Turns src/main.ts and its dependencies into the chunks that chunks.js runs.
const fs = require("node:fs");
const { isBuiltin } = require("node:module");
const path = require("node:path");
const v8 = require("node:v8");
const { Script } = require("node:vm");
const { packageRoot } = require("./bundles.js");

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

/** isomorphic-git deflates each object twice, and in JavaScript that is most of its share of a commit. */
const nativeDeflate = {
  name: "native-deflate",
  setup(build) {
    build.onLoad({ filter: /[\\/]pako[\\/]lib[\\/]deflate\.js$/ }, () => ({
      contents: 'export { deflateSync as deflate } from "node:zlib";',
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

/** esbuild makes no script of a top-level await, so each goes through it as these operators, which bind the same way. */
const HIDDEN_AWAIT = "+~+~+";

/** esbuild splits only ES modules. This makes a function of one, with the arguments that chunks.js gives it. */
async function scriptOf(esbuild, text) {
  const options = { format: "cjs", minifyWhitespace: true, lineLimit: 200, supported: { "dynamic-import": false } };
  const lines = text.replace(/\bimport\((?=\s*"\.\/)/g, "importChunk(").split("\n");
  const convert = async () => (await esbuild.transform(lines.join("\n"), { ...options, logLevel: "silent" })).code;
  const wrap = (kind, code) => `(${kind} (module, require, importChunk) {"use strict";${code}\n})`;
  try {
    return wrap("function", await convert());
  } catch (error) {
    if (!error.errors?.every(({ text }) => text.startsWith("Top-level await"))) throw error;
    for (const { line, column } of error.errors.map(({ location }) => location)) {
      lines[line - 1] = lines[line - 1].slice(0, column) + lines[line - 1].slice(column).replace("await", HIDDEN_AWAIT);
    }
    return wrap("async function", (await convert()).replaceAll(HIDDEN_AWAIT, " await "));
  }
}

/** Every function compiled, where V8 would wait for its first call. The code is only valid under the usual flags. */
function compiledCode(source, filename) {
  v8.setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename });
  v8.setFlagsFromString("--lazy");
  return script.createCachedData();
}

async function compile(outdir) {
  const esbuild = require("esbuild");
  try {
    const { outputFiles } = await esbuild.build({
      absWorkingDir: packageRoot,
      entryPoints: ["src/main.ts"],
      outdir,
      write: false,
      bundle: true,
      splitting: true,
      format: "esm",
      platform: "node",
      target: "node20.19",
      // Names stay, and lines stay short, so that a stack trace can be read.
      minifySyntax: true,
      // tsconfig.json is not installed, and a checkout must bundle as an install does.
      tsconfigRaw: {},
      jsx: "automatic",
      // isomorphic-git prefers these two web interfaces, which in Node are slow to load and to call.
      define: { "process.env.NODE_ENV": '"production"', CompressionStream: "undefined", "crypto.subtle": "undefined" },
      inject: [path.join(__dirname, "lazy-segmenter.mjs")],
      plugins: [withoutDevtools, nativeDeflate, namedExports],
      logLevel: "silent",
    });
    fs.mkdirSync(outdir, { recursive: true });
    const write = async ({ path: file, text }) => {
      const source = await scriptOf(esbuild, text);
      fs.writeFileSync(file, source);
      fs.writeFileSync(`${file}.code`, compiledCode(source, path.basename(file)));
    };
    await Promise.all(outputFiles.map(write));
  } finally {
    await esbuild.stop();
  }
}

module.exports = { compile };
