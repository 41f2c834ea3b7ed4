import { commandLine } from "../base/hints.ts";
import { fold } from "./fold.ts";
import { columns, lines } from "./format.ts";
import { type Screen, terminalWidth } from "./screen.ts";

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

export function synopsisOf({ name, args, options }: CommandManual): string {
  return [commandLine(name), options.length > 0 && "[options]", args].filter(Boolean).join(" ");
}

export function flagsOf({ flags, takesValue }: OptionManual): string {
  return `${flags.join(", ")}${takesValue ? " <value>" : ""}`;
}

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

export function roomHelp(screen: Screen, commandList: string): string {
  const keys = lines(columns(ROOM_KEYS).map((row) => `  ${row}`));
  const text = `${commandList}\nKeys\n${keys}`.replace(/^\w.*$/gm, (heading) => screen.chalk.bold(heading));
  return fold(`${text}\nAnything else is a message. /help <command> has more.\n`, terminalWidth(screen));
}
