// Reads a command's arguments with clipanion, and explains a line that does not fit.
import { Cli } from "clipanion";
import { type BfError, usageError } from "../base/errors.ts";
import { listOf, oneLine } from "../base/text.ts";
import type { OptionManual } from "../terminal/help.ts";
import { spellingOn } from "../terminal/spelling.ts";
import { BfCommand, type BfContext, type VerbRow } from "./base.ts";
import { nearest } from "./lookup.ts";

async function cliFor({ name, summary, load }: VerbRow): Promise<Cli<BfContext>> {
  const cli = new Cli<BfContext>({ binaryName: "bf", enableColors: false });
  const command = (await load()).default;
  command.paths = [name.split(" ")];
  command.usage = { ...command.usage, description: summary };
  cli.register(command);
  return cli;
}

/** With those that every command shares. */
export async function optionsOf(verb: VerbRow): Promise<OptionManual[]> {
  const [command] = (await cliFor(verb)).definitions();
  return (command?.options ?? []).map(({ nameSet, definition, description = "" }) => ({
    flags: nameSet,
    takesValue: definition.includes("#"),
    description,
  }));
}

export async function parse(verb: VerbRow, args: string[], context: BfContext): Promise<BfCommand> {
  const cli = await cliFor(verb);
  try {
    const command = cli.process([...verb.name.split(" "), ...args], context);
    if (command instanceof BfCommand) return command;
  } catch {
    // Explained below.
  }
  const help = `See \`${spellingOn(context.screen)(`help ${verb.name}`)}\`.`;
  throw optionFault(verb, args, await optionsOf(verb), help) ?? argumentFault(verb, context.verbs, help);
}

/** clipanion tries every reading of a line at once, and when they fail in different ways it names no cause. */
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
    const near = flag.startsWith("--")
      ? nearest(
          flag.slice(0, 40),
          options.flatMap(({ flags }) => flags),
        )
      : undefined;
    const hint = near ? `Did you mean ${near}?` : verb.textAfter === undefined ? help : `${dashes} ${help}`;
    return usageError("usage", `bf ${verb.name} has no option ${oneLine(flag, 40)}.`, hint);
  }
  return undefined;
}

/** With every option in order, there are too many arguments or too few. */
function argumentFault({ name, args }: VerbRow, verbs: readonly VerbRow[], help: string): BfError {
  const subcommands = verbs.filter((verb) => verb.name.startsWith(`${name} `)).map((verb) => `bf ${verb.name}`);
  const others = subcommands.length > 0 ? `There are also ${listOf(subcommands)}. ` : "";
  const problem = args === "" ? "takes no arguments" : `was given too many arguments or too few: it takes ${args}`;
  return usageError("usage", `bf ${name} ${problem}.`, others + help);
}
