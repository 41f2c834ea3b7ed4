// Turning content into an entry that is fit for permanent history.

import { newId } from "../../base/ids.ts";
import { listOf, oneLine } from "../../base/text.ts";
import { withoutCheckOutput } from "../../git/check-output.ts";
import { type Content, type Entry, USER } from "../../transcript/entry.ts";
import { maskText } from "../../transcript/secrets/mask.ts";
import { mapText } from "../../transcript/text-fields.ts";
import { type Context, notify } from "../context.ts";
import { withoutLocalPaths } from "./local-paths.ts";
import { shortenCitations } from "./shorten.ts";

/** The parts of an entry's header that a caller may choose. By default it is the user's, with a new id. */
export interface Placement {
  by?: string;
  id?: string;
  /** The entry's time, if it must be the one that a seat's prompt gave before the entry was kept, as for a retry. */
  at?: string;
  /** Without one, the entry opens a thread. */
  thread?: string;
}

/** The person at this machine, as a thread's opening entry names them. */
export async function authorIn({ repo }: Context): Promise<string> {
  const { name, email } = await repo.identity();
  return `${name} <${email}>`;
}

/** Gives `content` a header, makes all its words `storable`, and keeps a check's output out of it. */
export async function stamp(
  context: Context,
  content: Content,
  seq: number,
  { by = USER, id = newId(), thread = id, at = new Date().toISOString() }: Placement = {},
): Promise<Entry> {
  const author = thread === id ? await authorIn(context) : undefined;
  const words = mapText(content, (text) => storable(context, text));
  return withoutCheckOutput(context.repo, { ...words, id, seq, thread, by, at, author });
}

/** Words as they may be committed: without this machine's paths or any credential. For a plan, use `storablePlan`. */
export function storable(context: Context, words: string): string {
  const [root, home] = [context.repo.root, context.env.HOME];
  return withoutCredentials(context, withoutLocalPaths(shortenCitations(words, root, home), { root, home }));
}

/** Masks them, and tells the user. */
export function withoutCredentials(context: Context, words: string): string {
  const { text, masked } = maskText(words.toWellFormed());
  if (masked.length > 0) {
    notify(context, `Masked a credential (${listOf(masked)}) before committing. If it is real, rotate it.`);
  }
  return text;
}

/** A title or a name. It is masked before it is cut, since half a credential is not recognised. */
export function storableLine(context: Context, typed: string, max: number): string {
  return oneLine(storable(context, typed.slice(0, 20_000)), max);
}
