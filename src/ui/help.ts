import { fold, roomOn } from "./fold.ts";
import { columns, lines } from "./format.ts";
import type { Screen } from "./screen.ts";

export interface CommandManual {
  name: string;
  args: string;
  group: string;
  summary: string;
  details: string;
  options: { flags: string[]; takesValue: boolean; description: string }[];
  examples: { about: string; line: string }[];
}

export function synopsisOf({ name, args, options }: CommandManual): string {
  return ["bf", name, options.length > 0 && "[options]", args].filter(Boolean).join(" ");
}

export function flagsOf({ flags, takesValue }: CommandManual["options"][number]): string {
  return `${flags.join(", ")}${takesValue ? " <value>" : ""}`;
}

export function helpText(screen: Screen, command: CommandManual): string {
  const { bold, dim } = screen.chalk;
  const folded = (text: string) => fold(text, roomOn(screen));
  const options = columns(command.options.map((option) => [`  ${flagsOf(option)}`, option.description])).map(folded);
  const examples = command.examples.flatMap(({ about, line }) => [dim(`  # ${about}`), `  ${line}`]);
  const parts = [
    [bold(screen.phrase?.(synopsisOf(command)) ?? synopsisOf(command)), folded(`${command.summary}.`)],
    command.details ? [fold(command.details, Math.min(screen.width(), 100))] : [],
    options.length > 0 ? [bold("Options"), ...options] : [],
    examples.length > 0 ? [bold("Examples"), ...examples] : [],
  ];
  const text = parts
    .filter((part) => part.length > 0)
    .map(lines)
    .join("\n");
  return screen.phrase?.(text) ?? text;
}
