import { closest, distance } from "fastest-levenshtein";
import { usageError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import type { Spell } from "../terminal/spelling.ts";
import type { VerbRow } from "./base.ts";

export function firstWords(verbs: readonly VerbRow[]): string[] {
  return verbs.map(({ name }) => name).filter((name) => !name.includes(" "));
}

/** The command with this first word, and then its subcommands. */
export function verbsNamed(verbs: readonly VerbRow[], typed: string, spell: Spell): [VerbRow, ...VerbRow[]] {
  const verb = verbs.find(({ name }) => name === typed);
  if (verb && firstWords(verbs).includes(typed))
    return [verb, ...verbs.filter(({ name }) => name.startsWith(`${typed} `))];
  if (typed.startsWith("@") || /\s/.test(typed)) {
    const hint = `Send it with \`${spell('ask "…"')}\`.`;
    throw usageError("unknown-command", "That looks like a message, not a command.", hint);
  }
  const near = nearest(typed.toLowerCase(), firstWords(verbs));
  const hint = near ? `Did you mean \`${spell(near)}\`?` : `\`${spell("help")}\` lists them.`;
  throw usageError("unknown-command", `There is no command "${oneLine(typed, 40)}".`, hint);
}

/** The known word that this one is the start of, or a misspelling of. */
export function nearest(typed: string, known: string[]): string | undefined {
  const near = known.find((name) => typed.length > 2 && name.startsWith(typed)) ?? closest(typed, known);
  return near.startsWith(typed) || distance(typed, near) <= 2 ? near : undefined;
}
