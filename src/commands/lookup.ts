import { closest, distance } from "fastest-levenshtein";
import { usageError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { oneLine } from "../base/text.ts";
import type { VerbRow } from "./base.ts";

/** The names of the commands, without subcommands such as `pr pull`. */
export function topLevelNames(verbs: readonly VerbRow[]): string[] {
  return verbs.map(({ name }) => name).filter((name) => !name.includes(" "));
}

/** The command named `typed`, then its subcommands: `pr` gives `pr`, `pr pull`, `pr reply` and so on. */
export function findCommandFamily(verbs: readonly VerbRow[], typed: string): [VerbRow, ...VerbRow[]] {
  const verb = verbs.find(({ name }) => name === typed);
  if (verb && topLevelNames(verbs).includes(typed))
    return [verb, ...verbs.filter(({ name }) => name.startsWith(`${typed} `))];
  if (typed.startsWith("@") || /\s/.test(typed)) {
    const hint = `Send it with ${bf('ask "…"')}.`;
    throw usageError("unknown-command", "That looks like a message, not a command.", hint);
  }
  const near = nearest(typed.toLowerCase(), topLevelNames(verbs));
  const hint = near ? `Did you mean ${bf(near)}?` : `${bf("help")} lists them.`;
  throw usageError("unknown-command", `There is no command "${oneLine(typed, 40)}".`, hint);
}

/** The word in `known` that `typed` starts or misspells: `finalize` for `fin` or `finalise`. */
export function nearest(typed: string, known: string[]): string | undefined {
  const near = known.find((name) => typed.length > 2 && name.startsWith(typed)) ?? closest(typed, known);
  return near.startsWith(typed) || distance(typed, near) <= 2 ? near : undefined;
}
