// From a command line to the command that runs it, and from whatever that throws to an exit code.

import { SEAT_VARIABLE } from "../agents/variables.ts";
import { asBfError, BfError, EXIT, errorJson, usageError } from "../base/errors.ts";
import { reportError } from "../terminal/errors.ts";
import { fold } from "../terminal/fold.ts";
import { jsonText } from "../terminal/format.ts";
import { StreamScreen, terminalWidth } from "../terminal/screen.ts";
import { spellingOn } from "../terminal/spelling.ts";
import type { Verb } from "../terminal/verb.ts";
import type { BfCommand, CommandTable, Host } from "./base.ts";
import { verbsNamed } from "./lookup.ts";
import { firstScreen } from "./overview.ts";
import { VERBS } from "./table.ts";

const TABLE: CommandTable = { verbs: VERBS, runCli };

/** Runs one command line, and returns its exit code. It never throws. */
export async function runCli(argv: readonly string[], host: Host): Promise<number> {
  const screen = host.screen ?? new StreamScreen(host);
  const { before, word, after } = splitAtVerb(argv);
  const flags = argv.slice(0, argv.includes("--") ? argv.indexOf("--") : undefined);
  const wantsHelp = flags.includes("--help") || flags.includes("-h");
  // Narrowed as more is known: a command that prints a document prints nothing on stdout when it fails.
  let errorIsEvent = flags.includes("--json");
  try {
    if (word === undefined && (wantsHelp || flags.includes("--version") || flags.includes("-v"))) {
      screen.out(wantsHelp ? fold(firstScreen(VERBS), terminalWidth(screen)) : `${host.version}\n`);
      return EXIT.done;
    }
    const family = verbsNamed(VERBS, word ?? "status", spellingOn(screen));
    const subcommand = family.find(({ name }) => name === `${word} ${after[0]}`);
    const verb = subcommand ?? family[0];
    errorIsEvent &&= verb.events === true;
    const options = [...before, ...after.slice(subcommand ? 1 : 0)];
    if (host.nested) checkRunsNested(verb, options);
    if (!verb.runsInSeat) checkNotSeat(host.env);
    if (wantsHelp) return await runCli(["help", ...verb.name.split(" ")], host);

    const { parse } = await import("./parse.ts");
    const command = await parse(verb, options, {
      ...host,
      ...TABLE,
      screen,
      verb,
      colorDepth: 1,
      bare: word === undefined,
    });
    errorIsEvent = command.json && command.printsEvents;
    const typed =
      !host.screen && screen.rich && command.takesTyping ? await withTyping(argv, host, command) : undefined;
    return typed ?? (await command.execute());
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
function checkNotSeat(env: Host["env"]): void {
  if (!env[SEAT_VARIABLE]) return;
  throw new BfError("in-seat", "A seat of the council cannot run bf.", {
    hint: `Answer from your prompt and the repository. If this is no seat, unset ${SEAT_VARIABLE}.`,
  });
}

function checkRunsNested({ name, shellOnly }: Verb, options: string[]): void {
  if (shellOnly) throw usageError("usage", `bf ${name} runs only from the shell.`, shellOnly);
  if (options.includes("-") || options.includes("--file=-")) {
    throw usageError("usage", "The room has no standard input to read.", "Paste the text, or name a file.");
  }
}

/** Runs the command with the keyboard open. Undefined if there is no keyboard. */
async function withTyping(argv: readonly string[], host: Host, { cwd, reach }: BfCommand): Promise<number | undefined> {
  const [{ commandsIn, wholeTerminal }, { runWithTyping }] = await Promise.all([
    import("./nested.ts"),
    import("../room/interject.ts"),
  ]);
  const terminal = wholeTerminal(host);
  if (!terminal) return undefined;
  // The first command line has its own `-C`; the lines typed after it need the same folder.
  const first = [...argv];
  const later = commandsIn(TABLE, { ...host, cwd, reach });
  const run: typeof later.run = (line, options) =>
    (line === first ? commandsIn(TABLE, host) : later).run(line, options);
  return runWithTyping(terminal, { ...later, run }, first);
}
