/** The text of one CommonJS file that holds `entry` and what it imports. A module runs when it is first imported. */
async function bundle(packageRoot, entry) {
  const esbuild = require("esbuild");
  try {
    const { outputFiles } = await esbuild.build({
      absWorkingDir: packageRoot,
      entryPoints: [entry],
      write: false,
      bundle: true,
      format: "cjs",
      platform: "node",
      target: "node20.19",
      banner: { js: '(function (module, require) { "use strict";' },
      footer: { js: "})" },
      // Every command reads the whole bundle, and only the MCP server needs this large package.
      external: ["@modelcontextprotocol/server"],
      alias: { pako: "./bin/pako.js" },
      // Code that comes from V8's cache cannot call import(), so what stays outside the bundle is required.
      supported: { "dynamic-import": false },
      // Names stay, and lines stay short, so that a stack trace can be read.
      minifySyntax: true,
      minifyWhitespace: true,
      lineLimit: 200,
      // tsconfig.json is not installed, and a checkout must bundle as an install does.
      tsconfigRaw: {},
      logLevel: "silent",
    });
    return outputFiles[0].text;
  } finally {
    await esbuild.stop();
  }
}

module.exports = { bundle };
