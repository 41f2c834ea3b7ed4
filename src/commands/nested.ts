// The command table for those who run commands inside a command: the room, and a `bf ask` that is typed into.
import type { ReadStream, WriteStream } from "node:tty";
import { usageError } from "../base/errors.ts";
import type { Terminal } from "../ui/room/console.ts";
import type { Commands } from "../ui/room/floor.ts";
import { terminalOf } from "../ui/screen.ts";
import type { Host } from "./base.ts";
import { runCli, splitAtVerb } from "./cli.ts";
import { manualOf } from "./manual.ts";
import { SHELL_ONLY } from "./overview.ts";
import { VERBS } from "./table.ts";

/** The terminal, if all three streams are on one. */
export function wholeTerminal({ stdin, stdout, stderr, env, job, signal }: Host) {
  if (!job || !terminalOf(stdout, env) || !terminalOf(stderr, env) || !(stdin as ReadStream).isTTY) return undefined;
  const terminal: Terminal = { stdin: stdin as ReadStream, stdout: stdout as WriteStream, env, job };
  return { ...terminal, signal };
}

export function commandsIn(host: Host): Commands {
  return {
    verbs: VERBS,
    manual: async (name) => (await manualOf(VERBS.filter((verb) => verb.name === name)))[0],
    async run(argv, { onEvent, ...options }) {
      const { verb = "" } = splitAtVerb(argv);
      if (SHELL_ONLY.includes(verb)) {
        const hint = verb === "plan" ? "To read the plan, use `bf show`." : "Leave with Ctrl-D, and run it there.";
        throw usageError("usage", `bf ${verb} runs only from the shell.`, hint);
      }
      return runCli(argv, {
        ...host,
        ...options,
        onEvent(event) {
          onEvent(event);
          host.onEvent?.(event);
        },
      });
    },
  };
}
