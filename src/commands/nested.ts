// Running commands inside a command: each line typed in the room, or into a running `bf ask`, goes through `runCli`.

import type { ReadStream, WriteStream } from "node:tty";
import type { Terminal } from "../room/console.ts";
import type { Commands } from "../room/runner.ts";
import { terminalOf } from "../terminal/screen.ts";
import type { CliOptions, CommandTable } from "./base.ts";
import { optionsOf } from "./parse.ts";

/** Undefined unless standard input, output and error are all a terminal. */
export function interactiveTerminal({ stdin, stdout, stderr, env, job, signal }: CliOptions): Terminal | undefined {
  if (!job || !terminalOf(stdout, env) || !terminalOf(stderr, env) || !(stdin as ReadStream).isTTY) return undefined;
  return { stdin: stdin as ReadStream, stdout: stdout as WriteStream, env, job, signal };
}

export function nestedCommands({ verbs, runCli }: CommandTable, outer: CliOptions): Commands {
  return {
    verbs,
    async optionsOf(name) {
      const verb = verbs.find((row) => row.name === name);
      return verb ? optionsOf(verb) : [];
    },
    run(argv, line) {
      const emit: typeof line.emit = (event) => {
        line.emit(event);
        outer.emit?.(event);
      };
      return runCli(argv, { ...outer, ...line, nested: true, emit });
    },
  };
}
