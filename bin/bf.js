#!/usr/bin/env node
// Checks Node's version, then runs src/main.ts. It uses no new syntax, so that an old Node gets as far as the check.
const { dirname } = require("node:path");
const { engines, version } = require("../package.json");

const packageRoot = dirname(__dirname);
const needed = engines.node.replace(">=", "");

function fail(message, hint) {
  process.stderr.write(`error: ${message}\nhint: ${hint}\n`);
  process.exitCode = 1;
}

const [major, minor] = process.versions.node.split(".").map(Number);
const [neededMajor, neededMinor] = needed.split(".").map(Number);
if (major < neededMajor || (major === neededMajor && minor < neededMinor)) {
  fail(
    `bf needs Node ${needed} or newer, and this is Node ${process.versions.node}.`,
    "Install a current Node from https://nodejs.org and try again.",
  );
} else {
  // A seat's CLI starts bf with HISTORY_FLAG on every turn, and waits for it. So that server is a small program of its own.
  require("./bundle.js")
    .load(packageRoot, process.argv[2] === "--serve-history" ? "src/mcp/history.ts" : "src/main.ts")
    .then(
      (program) => program.start({ packageRoot, version }),
      (error) =>
        fail(
          `bf could not prepare itself to run: ${error.message}`,
          `Install it again or, in a checkout, run \`npm ci\` in ${packageRoot}.`,
        ),
    );
}
