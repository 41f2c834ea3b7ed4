#!/usr/bin/env node
// Runs the bundle of src/, making it first if need be. An old Node must be able to parse this file to say it is too old.
const { engines, version } = require("../package.json");

function fail(message, hint) {
  process.stderr.write(`error: ${message}\nhint: ${hint}\n`);
  process.exitCode = 1;
}

function isOlder(actual, needed) {
  const [major, minor] = actual.split(".").map(Number);
  const [neededMajor, neededMinor] = needed.split(".").map(Number);
  return major < neededMajor || (major === neededMajor && minor < neededMinor);
}

async function launch() {
  const { loadProgram, packageRoot } = require("./cache.js");
  let program;
  try {
    program = await loadProgram();
  } catch (error) {
    return fail(
      `bf could not prepare itself to run: ${error.message}`,
      `Install it again or, in a checkout, run \`npm ci\` in ${packageRoot}.`,
    );
  }
  const main = { exports: {} };
  program(main, require);
  await main.exports.start({ packageRoot, version });
}

const needed = engines.node.replace(">=", "");
if (isOlder(process.versions.node, needed)) {
  fail(
    `bf needs Node ${needed} or newer, and this is Node ${process.versions.node}.`,
    "Install a current Node from https://nodejs.org and try again.",
  );
} else {
  launch();
}
