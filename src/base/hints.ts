// The one way to name a command in a hint, so that it works as typed wherever it is read.
//
//   hint: `Have one written with ${bf("draft")}.`
//
// gives `bf draft` in a shell, `/draft` in the room, and `bf draft --session export` to somebody who named that session.
// The command is spelt as the hint is written. No finished text is searched, so quoted words are never changed.
// The style is in an AsyncLocalStorage, because git/ and agents/ write hints too, and are given no context.
// Call `bf` inside a function: a constant at the top of a file is made before anybody's style is known.

import { AsyncLocalStorage } from "node:async_hooks";
import { shellWord } from "./text.ts";

/** How the reader of a hint types a command. An outer agent passes hints on to its user, who types them in a shell. */
interface CommandStyle {
  typedIn: "shell" | "room";
  /** Becomes `--session`. Undefined where a command would act on the right session without it. */
  session?: string;
}

/** These do not act on one existing session, so `--session` is never added to them. */
export const SESSIONLESS_COMMANDS = "adopt demo doctor help init new plugin projects resume sessions why".split(" ");
/** The room refuses these, so they are spelt for the shell there too. */
export const SHELL_ONLY_COMMANDS = "completion demo hook mcp plan plugin".split(" ");

const styles = new AsyncLocalStorage<CommandStyle>();

function currentStyle(changes: Partial<CommandStyle>): CommandStyle {
  return { typedIn: "shell", ...styles.getStore(), ...changes };
}

/** Applies `changes` to every hint that `run` writes, also after an `await`. Each front end calls it around its work. */
export function withCommandStyle<T>(changes: Partial<CommandStyle>, run: () => T): T {
  return styles.run(currentStyle(changes), run);
}

/** `bf draft 1` or `/draft 1`, for `draft 1`. For a command about another session, pass `{ session: name }`. */
export function commandLine(words: string, changes: Partial<CommandStyle> = {}): string {
  const { typedIn, session } = currentStyle(changes);
  // `--session` goes after the command's name, and so before any free text.
  const [verb = ""] = /^pr (answer|pull|reply|status)\b|^seat (add|set|remove)\b|^\S+/.exec(words) ?? [];
  const prefix = typedIn === "room" && !SHELL_ONLY_COMMANDS.includes(verb) ? "/" : "bf ";
  const option = session === undefined || SESSIONLESS_COMMANDS.includes(verb) ? "" : ` --session ${shellWord(session)}`;
  return prefix + verb + option + words.slice(verb.length);
}

/** `commandLine` in backticks, for use in a sentence. */
export function bf(words: string, changes?: Partial<CommandStyle>): string {
  return `\`${commandLine(words, changes)}\``;
}

/** `Next: bf pr, or bf draft to revise the plan`. A move is a command's words, and may go on to say what it is for. */
export function nextMoves(...moves: string[]): string {
  return `Next: ${moves.map((move) => commandLine(move)).join(", or ")}`;
}
