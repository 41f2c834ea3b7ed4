// The command table for those who run commands inside a command: the room, and a `bf ask` that is typed into.
import type { ReadStream, WriteStream } from "node:tty";
import type { Terminal } from "../room/console.ts";
import type { Commands } from "../room/runner.ts";
import { terminalOf } from "../terminal/screen.ts";
import type { CommandTable, Host } from "./base.ts";
import { optionsOf } from "./parse.ts";

/** The terminal, if all three streams are on one. */
export function wholeTerminal({ stdin, stdout, stderr, env, job, signal }: Host) {
  if (!job || !terminalOf(stdout, env) || !terminalOf(stderr, env) || !(stdin as ReadStream).isTTY) return undefined;
  const terminal: Terminal = { stdin: stdin as ReadStream, stdout: stdout as WriteStream, env, job };
  return { ...terminal, signal };
}

export function commandsIn({ verbs, runCli }: CommandTable, host: Host): Commands {
  return {
    verbs,
    async optionsOf(name) {
      const verb = verbs.find((row) => row.name === name);
      return verb ? optionsOf(verb) : [];
    },
    run(argv, { onEvent, ...options }) {
      return runCli(argv, {
        ...host,
        ...options,
        nested: true,
        onEvent(event) {
          onEvent(event);
          host.onEvent?.(event);
        },
      });
    },
  };
}
