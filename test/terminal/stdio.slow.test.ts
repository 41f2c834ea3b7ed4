import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../support/council.ts";
import { startProcess } from "../support/process.ts";
import { cleanEnv, scratchDir } from "../support/scratch.ts";

const LOST = expect.stringMatching(/^error: The output could not be written.*\nhint: .*\nexit 1\n$/);

test.each([
  ["a full device fails it", "bf help > /dev/full", LOST],
  ["a full device fails the first screen too", "bf --help > /dev/full", LOST],
  ["a file that fills up half way fails it", "ulimit -f 1; bf help > out", LOST],
  ["a closed pipe is no failure", "{ sleep 0.2; bf help; } | true", "exit 0\n"],
])("output that cannot be written: %s", async (_, line, stderr) => {
  const cwd = scratchDir();
  const env = { ...cleanEnv(join(cwd, "home")), NODE: process.execPath, BF: join(PACKAGE_ROOT, "bin/bf.js") };
  // The first run may have to write the bundle, which a limit on file size would stop.
  const script = `"$NODE" "$BF" help > /dev/null; bf() { "$NODE" "$BF" "$@"; echo "exit $?" >&2; }; ${line}`;
  expect((await startProcess("sh", ["-c", script], { cwd, env }).done).stderr).toEqual(stderr);
});
