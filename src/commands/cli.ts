// From a command line to the command that runs it, and from whatever that throws to an exit code.

import { SEAT_VARIABLE } from "../agents/agent.ts";
import { asBfError, BfError, EXIT, errorJson, usageError } from "../base/errors.ts";
import { withCommandStyle } from "../base/hints.ts";
import { reportError } from "../terminal/errors.ts";
import { fold } from "../terminal/fold.ts";
import { jsonText } from "../terminal/format.ts";
import { firstScreen } from "../terminal/help.ts";
import { type Screen, StreamScreen, terminalWidth } from "../terminal/screen.ts";
import type { Verb } from "../terminal/verb.ts";
import type { BfCommand, CliOptions, CommandTable } from "./base.ts";
import { findCommandFamily } from "./lookup.ts";
import { VERBS } from "./table.ts";

const TABLE: CommandTable = { verbs: VERBS, runCli };

/** Runs one command line, and returns its exit code. It never throws. */
export function runCli(argv: readonly string[], options: CliOptions): Promise<number> {
  const screen: Screen = options.screen ?? new StreamScreen(options);
  const typedIn = screen.slashCommands ? "room" : "shell";
  return withCommandStyle({ typedIn, session: undefined }, () => dispatch(argv, options, screen));
}

async function dispatch(argv: readonly string[], options: CliOptions, screen: Screen): Promise<number> {
  const { before, word, after } = splitAtVerb(argv);
  const flags = argv.slice(0, argv.includes("--") ? argv.indexOf("--") : undefined);
  const wantsHelp = flags.includes("--help") || flags.includes("-h");
  // With `--json`, a command that prints events prints its error as one too, and any other leaves stdout empty.
  // Until the command is known, `--json` alone decides.
  let errorIsEvent = flags.includes("--json");
  try {
    if (word === undefined && (wantsHelp || flags.includes("--version") || flags.includes("-v"))) {
      screen.out(wantsHelp ? fold(firstScreen(VERBS), terminalWidth(screen)) : `${options.version}\n`);
      return EXIT.done;
    }
    const family = findCommandFamily(VERBS, word ?? "status");
    const subcommand = family.find(({ name }) => name === `${word} ${after[0]}`);
    const verb = subcommand ?? family[0];
    errorIsEvent &&= verb.events === true;
    const args = [...before, ...after.slice(subcommand ? 1 : 0)];
    if (options.nested) checkRunsNested(verb, args);
    if (!verb.runsInSeat) checkNotSeat(options.env);
    if (wantsHelp) return await runCli(["help", ...verb.name.split(" ")], options);

    // Imported here because it loads git and the agents, which `bf --help` must not wait for.
    const { parse } = await import("./parse.ts");
    const bare = word === undefined;
    const command = await parse(verb, args, { ...options, ...TABLE, screen, verb, colorDepth: 1, bare });
    errorIsEvent = command.json && command.printsEvents;
    const exit =
      !options.screen && screen.rich && command.takesTyping ? await withTyping([...argv], options, command) : undefined;
    return exit ?? (await withCommandStyle({ session: command.session }, () => command.execute()));
  } catch (error) {
    if (errorIsEvent) screen.out(jsonText(errorJson(error)));
    return reportError(screen, asBfError(error));
  }
}

/** As with git, `-C` and the other shared options may come before the command's first word. */
function splitAtVerb(argv: readonly string[]): { before: string[]; word: string | undefined; after: string[] } {
  let at = 0;
  while (argv[at]?.startsWith("-")) at += argv[at] === "-C" || argv[at] === "--session" ? 2 : 1;
  return { before: argv.slice(0, at), word: argv[at], after: argv.slice(at + 1) };
}

/** A seat that ran bf could read a peer's blind answer, or call a council of its own. */
function checkNotSeat(env: CliOptions["env"]): void {
  if (!env[SEAT_VARIABLE]) return;
  throw new BfError("in-seat", "A seat of the council cannot run bf.", {
    hint: `Answer from your prompt and the repository. If this is no seat, unset ${SEAT_VARIABLE}.`,
  });
}

function checkRunsNested({ name, shellOnly }: Verb, args: string[]): void {
  if (shellOnly) throw usageError("usage", `bf ${name} runs only from the shell.`, shellOnly);
  if (args.includes("-") || args.includes("--file=-")) {
    throw usageError("usage", "The room has no standard input to read.", "Paste the text, or name a file.");
  }
}

/** Runs `argv`, and then each line that the user types meanwhile. Without a terminal it runs nothing, and is undefined. */
async function withTyping(argv: string[], options: CliOptions, { cwd, reach }: BfCommand) {
  const [{ nestedCommands, interactiveTerminal }, { runWithTyping }] = await Promise.all([
    import("./nested.ts"),
    import("../room/interject.ts"),
  ]);
  const terminal = interactiveTerminal(options);
  if (!terminal) return undefined;
  // `argv` is parsed again, with its own `-C` and `--add-dir`. The lines typed after it get the results of those flags.
  const later = nestedCommands(TABLE, { ...options, cwd, reach });
  return runWithTyping(terminal, later, (line) => nestedCommands(TABLE, options).run(argv, line));
}
