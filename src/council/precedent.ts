// Precedent is what merged plans decided about the matter at hand. src/why finds it and words it. This file
// decides when to search, and records what is found in the log.

import { BfError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { notify, type TurnParts } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";
import { BF } from "../transcript/entry.ts";
import { sourceOf } from "../transcript/precedent.ts";

/** The key, in the session's local state, of what `--precedent` or `--no-precedent` last said. */
const CHOICE_KEY = "precedent";

/** Makes this command's `--precedent` or `--no-precedent` hold for the session's later commands, on this clone. */
export function rememberPrecedentChoice({ context, local }: Journal): void {
  if (context.reach.precedent !== undefined) local.write(CHOICE_KEY, context.reach.precedent);
}

/** This command's choice, else the session's last, else the config's. `speak` asks before every prompt. */
export function wantsPrecedent({ context, local }: Journal): boolean {
  return context.reach.precedent ?? local.read<boolean>(CHOICE_KEY) ?? context.config.precedent;
}

/**
 * Returns a function for the loop to call before each step. That searches the merged plans if the question or the cited
 * files are new, adds what it finds to the log, and tells the user.
 */
export function precedentRecorder(journal: Journal): () => Promise<void> {
  const { context } = journal;
  let search: Awaited<ReturnType<TurnParts["precedentSearch"]>> | undefined;

  return async () => {
    if (!wantsPrecedent(journal)) return;
    search ??= await context.parts.precedentSearch(context);
    const items = await search(journal.session).catch(goOnWithout);
    if (!items) return;
    const thread = journal.session.work?.thread.id;
    const entry = await journal.begin({ kind: "precedent", items, body: "" }, { by: BF, thread });
    const sent = journal.session.precedents.filter((each) => each.entry.id === entry?.id);
    notify(context, "The seats hear this precedent from merged plans (`--no-precedent` turns it off):");
    for (const each of sent) notify(context, `  ${each.label}, ${sourceOf(each)}: ${oneLine(each.text, 100)}`);
  };

  function goOnWithout(error: unknown): undefined {
    if (!(error instanceof BfError) || context.signal.aborted) throw error;
    notify(context, `Merged plans could not be searched for precedent. ${error.message}`);
  }
}
