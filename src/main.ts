// The process: its streams, signals and exit code. Everything below takes these as arguments.

import type { WriteStream } from "node:tty";
import { firstScreen } from "./commands/overview.ts";
import { VERBS } from "./commands/table.ts";
import { processStreams } from "./terminal/stdio.ts";
import { TURN_PARTS } from "./turn-parts.ts";

export async function start({ packageRoot, version }: { packageRoot: string; version: string }): Promise<void> {
  // Without it, isomorphic-git compresses with zlib (see bin/pako.js). Node's web streams take a tenth of a second to load.
  Reflect.deleteProperty(globalThis, "CompressionStream");
  const argv = process.argv.slice(2);
  const streams = processStreams();
  // Codex runs this after every turn, most of which have no plan, so the command line's libraries are not loaded.
  if (argv.length === 2 && argv.join(" ") === "hook plan") {
    const [{ runHook }, { processJob }] = await Promise.all([import("./mcp/hook.ts"), import("./terminal/job.ts")]);
    const options = {
      cwd: workingFolder(),
      env: process.env,
      packageRoot,
      parts: TURN_PARTS,
      signal: processJob().signal,
    };
    return void streams.stdout.write(await runHook("plan", process.stdin, options));
  }
  // Help that needs no wrapping is printed before any library is loaded, which would take longer than starting Node.
  if (argv.length === 1 && (argv[0] === "--help" || argv[0] === "-h")) {
    const columns = (streams.stdout as WriteStream).columns || Number.POSITIVE_INFINITY;
    const help = firstScreen(VERBS);
    if (help.split("\n").every((line) => line.length < columns)) return void streams.stdout.write(help);
  }
  const [{ runCli }, { processJob }] = await Promise.all([import("./commands/cli.ts"), import("./terminal/job.ts")]);
  process.exitCode = await runCli(argv, {
    ...streams,
    ...processJob(),
    env: process.env,
    cwd: workingFolder(),
    packageRoot,
    version,
  });
}

/** If it has been deleted, the commands that need it say so. */
function workingFolder(): string {
  try {
    return process.cwd();
  } catch {
    return process.env.PWD ?? "/";
  }
}
