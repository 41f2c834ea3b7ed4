// Reads a command's arguments with clipanion, and explains a line that does not fit.
import { Cli, type CommandClass } from "clipanion";
import { type BfError, usageError } from "../base/errors.ts";
import { bf, commandLine } from "../base/hints.ts";
import { listOf, oneLine } from "../base/text.ts";
import type { CommandManual, OptionManual } from "../terminal/help.ts";
import { BfCommand, type Invocation, type VerbRow } from "./base.ts";
import { nearest } from "./lookup.ts";

async function loadClass({ name, load }: VerbRow): Promise<CommandClass<Invocation>> {
  const command = Object.values(await load()).find(({ paths }) => paths?.[0]?.join(" ") === name);
  if (!command) throw new Error(`table.ts lists "${name}", but no class in its file has that in \`paths\`.`);
  return command;
}

async function cliFor(verb: VerbRow): Promise<Cli<Invocation>> {
  return Cli.from(await loadClass(verb), { binaryName: "bf", enableColors: false });
}

/** A command's options, including `-C`, `--session` and `--json`. */
export async function optionsOf(verb: VerbRow): Promise<OptionManual[]> {
  const [command] = (await cliFor(verb)).definitions();
  return (command?.options ?? []).map(({ nameSet, definition, description = "" }) => ({
    flags: nameSet,
    takesValue: definition.includes("#"),
    description,
  }));
}

export async function parse(verb: VerbRow, args: string[], context: Invocation): Promise<BfCommand> {
  const cli = await cliFor(verb);
  try {
    const command = cli.process([...verb.name.split(" "), ...args], context);
    if (command instanceof BfCommand) return command;
  } catch {
    // clipanion's own message often names no cause, so the fault is worked out below.
  }
  const help = `See ${bf(`help ${verb.name}`)}.`;
  throw optionFault(verb, args, await optionsOf(verb), help) ?? argumentFault(verb, context.verbs, help);
}

/**
 * Finds the first option in `args` that is unknown or has the wrong value. clipanion cannot say: it tries every reading
 * of a line at once, and names no cause when they fail in different ways.
 */
function optionFault(verb: VerbRow, args: string[], options: OptionManual[], help: string): BfError | undefined {
  const isOption = (arg: string) => arg.startsWith("-") && arg !== "-";
  const dashes = "Put `--` before text that starts with a dash.";
  for (const [at, arg] of args.entries()) {
    if (arg === "--") break;
    if (!isOption(arg)) continue;
    const [flag = "", ...value] = arg.split("=");
    const option = options.find(({ flags, takesValue }) =>
      flags.includes(takesValue ? flag : flag.replace(/^--no-/, "--")),
    );
    const next = args[at + 1];
    if (option?.takesValue && value.length === 0 && (next === undefined || isOption(next))) {
      const joined =
        next !== undefined && flag.startsWith("--") ? `If it starts with a dash, write ${flag}=<value>. ` : "";
      return usageError("usage", `${flag} needs a value.`, joined + help);
    }
    if (option && !option.takesValue && value.length > 0) return usageError("usage", `${flag} takes no value.`, help);
    if (option) continue;

    const shown = oneLine(arg, 40);
    if (!/^--?[a-z][\w-]*$/i.test(flag)) {
      return usageError("usage", `"${shown}" starts with a dash, so it is read as an option.`, `${dashes} ${help}`);
    }
    const short = options.find(({ flags, takesValue }) => takesValue && flags.includes(arg.slice(0, 2)));
    if (short) return usageError("usage", `${arg.slice(0, 2)} needs a space before its value.`, help);
    const known = options.flatMap(({ flags }) => flags);
    const near = flag.startsWith("--") && nearest(flag.slice(0, 40), known);
    const hint = near ? `Did you mean ${near}?` : verb.textAfter === undefined ? help : `${dashes} ${help}`;
    return usageError("usage", `${commandLine(verb.name)} has no option ${oneLine(flag, 40)}.`, hint);
  }
  return undefined;
}

/** With every option in order, there are too many arguments or too few. */
function argumentFault({ name, args }: VerbRow, verbs: readonly VerbRow[], help: string): BfError {
  const subcommands = verbs.filter((verb) => verb.name.startsWith(`${name} `)).map((verb) => commandLine(verb.name));
  const others = subcommands.length > 0 ? `There are also ${listOf(subcommands)}. ` : "";
  const problem = args === "" ? "takes no arguments" : `was given too many arguments or too few: it takes ${args}`;
  return usageError("usage", `${commandLine(name)} ${problem}.`, others + help);
}

const SHARED_FLAGS = ["-C", "--session", "--json"];

/** What the command classes say of themselves, for `bf help` and docs/commands.md. */
export function manualOf(verbs: readonly VerbRow[]): Promise<CommandManual[]> {
  return Promise.all(
    verbs.map(async (verb) => {
      const { name, args, group, summary } = verb;
      const options = (await optionsOf(verb)).filter(({ flags }) => !flags.some((flag) => SHARED_FLAGS.includes(flag)));
      const { details = "", examples = [] } = (await loadClass(verb)).usage ?? {};
      return {
        name,
        args,
        group,
        summary,
        details: details.trim().replace(/^ +/gm, ""),
        options,
        examples: examples.map(([about, line]) => ({ about, line })),
      };
    }),
  );
}
