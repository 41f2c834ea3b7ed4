// The wording of `bf --help`, `bf help` and the room's `/help`.
import { commandLine } from "../base/hints.ts";
import { fold } from "./fold.ts";
import { columns, lines } from "./format.ts";
import { type Screen, terminalWidth } from "./screen.ts";
import type { Verb } from "./verb.ts";

export interface OptionManual {
  flags: string[];
  takesValue: boolean;
  description: string;
}

export interface CommandManual {
  name: string;
  args: string;
  group: string;
  summary: string;
  details: string;
  options: OptionManual[];
  examples: { about: string; line: string }[];
}

const TITLE = "Botference: Claude Code and Codex plan together, one git commit a turn.\n";

type List = [heading: string, verbs: readonly Verb[]];

/** Headed lists of commands, with their summaries in one column. `prefix` goes before each name. */
function sections(lists: List[], prefix = ""): string {
  const usage = ({ name, args }: Verb) => `${prefix}${name} ${args}`;
  const width = Math.max(...lists.flatMap(([, verbs]) => verbs.map((verb) => usage(verb).length)));
  const row = (verb: Verb) => `  ${usage(verb).padEnd(width)}  ${verb.summary}\n`;
  return lists.map(([heading, verbs]) => `${heading}\n${verbs.map(row).join("")}`).join("\n");
}

function byGroup(verbs: readonly Verb[]): List[] {
  return [...new Set(verbs.map(({ group }) => group))].map((name) => [
    name,
    verbs.filter(({ group }) => group === name),
  ]);
}

/** `bf --help`, which has to fit 24 rows of 80 columns. */
export function firstScreen(verbs: readonly Verb[]): string {
  const mainPath = verbs.filter(({ mainPath }) => mainPath).sort((a, b) => (a.mainPath ?? 0) - (b.mainPath ?? 0));
  const lists = sections([
    ["From a question to checked code", mainPath],
    ["Along the way", verbs.filter(({ everyday }) => everyday)],
  ]);
  return `${TITLE}
  bf ask @all "Should the export pipeline be streaming or batch?"

${lists}
\`bf help\` lists every command; \`bf help <command>\` has options and examples.
`;
}

/** `bf help`. */
export function allCommands(verbs: readonly Verb[]): string {
  return `${TITLE}
${sections(byGroup(verbs))}
Every command takes -C <dir>, --session <name> and --json.
See \`bf help <command>\` for its options and examples.
`;
}

export function synopsisOf({ name, args, options }: CommandManual): string {
  return [commandLine(name), options.length > 0 && "[options]", args].filter(Boolean).join(" ");
}

export function flagsOf({ flags, takesValue }: OptionManual): string {
  return `${flags.join(", ")}${takesValue ? " <value>" : ""}`;
}

/** `bf help <command>`. */
export function helpText(screen: Screen, command: CommandManual): string {
  const { bold, dim } = screen.chalk;
  const folded = (text: string) => fold(text, terminalWidth(screen));
  const options = columns(command.options.map((option) => [`  ${flagsOf(option)}`, option.description])).map(folded);
  const examples = command.examples.flatMap(({ about, line }) => [dim(`  # ${about}`), `  ${line}`]);
  const parts = [
    [bold(synopsisOf(command)), folded(`${command.summary}.`)],
    command.details ? [fold(command.details, Math.min(screen.width(), 100))] : [],
    options.length > 0 ? [bold("Options"), ...options] : [],
    examples.length > 0 ? [bold("Examples"), ...examples] : [],
  ];
  return parts
    .filter((part) => part.length > 0)
    .map(lines)
    .join("\n");
}

const ROOM_KEYS = [
  ["Enter", "Send; while the seats talk, after this turn"],
  ["Alt-Enter, Ctrl-J", "New line (or end the line with \\)"],
  ["/, @", "Open the menu of commands, or of seats and paths"],
  ["Tab", "Take the menu's choice, or complete an argument"],
  ["Up, Down", "Earlier lines"],
  ["Ctrl-O, /projects", "Projects and their sessions"],
  ["Esc, Ctrl-C", "Stop the turn"],
  ["Ctrl-D, /quit", "Leave"],
];

/** `/help`. */
export function roomHelp(screen: Screen, verbs: readonly Verb[]): string {
  const commandList = sections(byGroup(verbs.filter(({ shellOnly }) => !shellOnly)), "/");
  const keys = lines(columns(ROOM_KEYS).map((row) => `  ${row}`));
  const text = `${commandList}\nKeys\n${keys}`.replace(/^\w.*$/gm, (heading) => screen.chalk.bold(heading));
  return fold(`${text}\nAnything else is a message. /help <command> has more.\n`, terminalWidth(screen));
}
