// Before the seats speak, records what merged plans have to say on the matter, and tells the user.

import { BfError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { notify, type TurnParts } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";
import { BF } from "../transcript/entry.ts";
import { precedentsOf, sourceOf } from "../transcript/precedent.ts";

/** What `--precedent` or `--no-precedent` last said in this session. It stays on this clone. */
const WANTED = "precedent";

/** Gives a function to call before each step of one run. It searches only when the question or the files are new. */
export function precedentRecaller(journal: Journal): () => Promise<void> {
  const { context, local } = journal;
  if (context.reach.precedent !== undefined) local.write(WANTED, context.reach.precedent);
  const isWanted = local.read<boolean>(WANTED) ?? context.config.precedent;
  context.reach = { ...context.reach, precedent: isWanted };
  let search: Awaited<ReturnType<TurnParts["precedentSearch"]>> | undefined;

  return async () => {
    if (!isWanted) return;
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
