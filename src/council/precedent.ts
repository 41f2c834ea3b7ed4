// Precedent is what merged plans decided about the matter at hand. This file finds it before the seats speak, records
// it in the log, and words it for a prompt.

import { BfError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import type { TurnParts } from "../session/context.ts";
import { notify } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";
import type { Entry } from "../transcript/entry.ts";
import { BF } from "../transcript/entry.ts";
import { PRECEDENT_ROOM, precedentPart, precedentsOf, sizeOfPrecedents, sourceOf } from "../transcript/precedent.ts";
import type { Session } from "../transcript/session.ts";
import { standingRulings } from "../transcript/standing.ts";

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
    const sent = precedentsOf(journal.session).filter((each) => each.entry.id === entry?.id);
    notify(context, "The seats hear this precedent from merged plans (`--no-precedent` turns it off):");
    for (const each of sent) notify(context, `  ${each.label}, ${sourceOf(each)}: ${oneLine(each.text, 100)}`);
  };

  function goOnWithout(error: unknown): undefined {
    if (!(error instanceof BfError) || context.signal.aborted) throw error;
    notify(context, `Merged plans could not be searched for precedent. ${error.message}`);
  }
}

/**
 * The prompt's section on the precedent in the `unseen` entries, apart from any that the user has since overruled. A
 * cold review is sent only the precedent that was a person's ruling.
 */
export function unheardPrecedent(session: Session, unseen: readonly Entry[], cold: boolean): string {
  const all = precedentsOf(session);
  // Each clone keeps within the limit, but a sync can join two clones' entries.
  while (sizeOfPrecedents(all) > PRECEDENT_ROOM) all.pop();
  const overruled = new Set(standingRulings(session).flatMap(({ replaces }) => replaces));
  const wanted = all.filter(({ ref, kind }) => !overruled.has(ref) && (!cold || kind === "ruling"));
  const news = wanted.filter(({ entry }) => unseen.includes(entry));
  return precedentPart(news, news.length === wanted.length);
}
