import { Cli, type CommandClass } from "clipanion";
import { type BfError, EXIT, messageOf, usageError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { asBfError, reportError } from "../ui/errors.ts";
import { roomOn } from "../ui/fold.ts";
import { StreamScreen } from "../ui/screen.ts";
import { BfCommand, type BfContext, type Host } from "./base.ts";
import { instantAnswer } from "./overview.ts";
import { VERBS, type Verb } from "./table.ts";

/** Runs one command line, and returns its exit code. It never throws. */
export async function runCli(argv: readonly string[], host: Host): Promise<number> {
  const screen = host.screen ?? new StreamScreen(host);
  try {
    const { before, verb, after } = splitAtVerb(argv);
    const answer = verb === undefined ? instantAnswer(before.slice(-1), host.version, roomOn(screen)) : undefined;
    if (answer !== undefined) {
      screen.out(answer);
      return EXIT.done;
    }
    const verbs = await verbsNamed(verb ?? "status");
    const subcommand = verbs.find(({ name }) => name === `${verb} ${after[0]}`);
    const name = subcommand?.name ?? verb ?? "status";
    const options = [...before, ...after.slice(subcommand ? 1 : 0)];
    const flags = options.slice(0, options.includes("--") ? options.indexOf("--") : undefined);
    if (flags.includes("--help") || flags.includes("-h")) return await runCli(["help", ...name.split(" ")], host);

    const cli = await cliFor(verbs.filter((candidate) => candidate.name === name));
    const command = await parse(cli, name, options, { ...host, screen, colorDepth: 1, bare: verb === undefined });
    const typed =
      !host.screen && screen.rich && command.takesTyping ? await withTyping(argv, host, command) : undefined;
    return typed ?? (await command.execute());
  } catch (error) {
    return reportError(screen, asBfError(error));
  }
}

/** Runs the command with the keyboard open. Undefined if there is no keyboard. */
async function withTyping(argv: readonly string[], host: Host, { cwd }: BfCommand): Promise<number | undefined> {
  const [{ commandsIn, wholeTerminal }, { runWithTyping }] = await Promise.all([
    import("./nested.ts"),
    import("../ui/room/interject.ts"),
  ]);
  const terminal = wholeTerminal(host);
  if (!terminal) return undefined;
  // The first command line has its own `-C`; the lines typed after it need the same folder.
  const first = [...argv];
  const later = commandsIn({ ...host, cwd });
  const run: typeof later.run = (line, options) => (line === first ? commandsIn(host) : later).run(line, options);
  return runWithTyping(terminal, { ...later, run }, first);
}

/** Registers these commands, each with its summary from the table. */
export async function cliFor(verbs: readonly Verb[]): Promise<Cli<BfContext>> {
  const cli = new Cli<BfContext>({ binaryName: "bf", enableColors: false });
  for (const { name, summary, load } of verbs) {
    const command: CommandClass<BfContext> = (await load()).default;
    command.paths = [name.split(" ")];
    command.usage = { ...command.usage, description: summary };
    cli.register(command);
  }
  return cli;
}

/** The command with this first word, and its subcommands. */
export async function verbsNamed(typed: string): Promise<Verb[]> {
  const verbs = VERBS.filter(({ name }) => name.split(" ")[0] === typed);
  if (verbs.length > 0) return verbs;
  if (typed.startsWith("@") || /\s/.test(typed)) {
    throw usageError("unknown-command", "That looks like a message, not a command.", 'Send it with `bf ask "…"`.');
  }
  const near = await nearest(typed.toLowerCase(), [...new Set(VERBS.map(({ name }) => name.split(" ")[0] ?? name))]);
  const hint = near ? `Did you mean \`bf ${near}\`?` : "`bf --help` lists them.";
  throw usageError("unknown-command", `There is no command "${oneLine(typed, 40)}".`, hint);
}

async function nearest(typed: string, known: string[]): Promise<string | undefined> {
  const { closest, distance } = await import("fastest-levenshtein");
  const near = known.find((name) => typed.length > 2 && name.startsWith(typed)) ?? closest(typed, known);
  return near.startsWith(typed) || distance(typed, near) <= 2 ? near : undefined;
}

/** As with git, `-C` and the other shared options may come before the command. */
export function splitAtVerb(argv: readonly string[]): { before: string[]; verb: string | undefined; after: string[] } {
  let at = 0;
  while (argv[at]?.startsWith("-")) at += argv[at] === "-C" || argv[at] === "--session" ? 2 : 1;
  return { before: argv.slice(0, at), verb: argv[at], after: argv.slice(at + 1) };
}

async function parse(cli: Cli<BfContext>, name: string, options: string[], context: BfContext): Promise<BfCommand> {
  try {
    const command = cli.process([...name.split(" "), ...options], context);
    if (command instanceof BfCommand) return command;
    throw new Error("Unsupported option.");
  } catch (error) {
    const flags = cli.definitions().flatMap(({ options }) => options.flatMap(({ nameSet }) => nameSet));
    throw await syntaxError(error, name, flags);
  }
}

async function syntaxError(error: unknown, name: string, flags: string[]): Promise<BfError> {
  const problem = oneLine(messageOf(error).split("\n")[0] ?? "");
  const unknown = /^Unsupported option name \("(.*)"\)/.exec(problem)?.[1];
  if (unknown !== undefined) {
    const near = unknown.startsWith("--") ? await nearest(unknown, flags) : undefined;
    const hint = near ? `Did you mean ${near}?` : `See \`bf help ${name}\`.`;
    return usageError("usage", `bf ${name} has no option ${unknown}.`, hint);
  }
  const dashes = /Invalid option name/.test(problem) ? "Put `--` before text that starts with a dash. " : "";
  return usageError("usage", problem, `${dashes}See \`bf help ${name}\`.`);
}
