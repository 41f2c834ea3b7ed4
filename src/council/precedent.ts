// Before the seats speak, records what merged plans have to say on the matter, and tells the user.

import { BfError } from "../base/errors.ts";
import { nonEmpty } from "../base/lists.ts";
import { oneLine } from "../base/text.ts";
import { notify } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";
import { BF } from "../transcript/entry.ts";
import { hasTrait } from "../transcript/kinds.ts";
import { precedentsOf, sourceOf } from "../transcript/precedent.ts";
import { mergedPlans, type Past } from "../why/past.ts";
import { matterOf, precedentFor } from "../why/precedent.ts";

/** What `--precedent` or `--no-precedent` last said in this session. It stays on this clone. */
const WANTED = "precedent";

/** Gives a function to call before each step of one run. It searches only when the question or the files are new. */
export function precedentRecaller(journal: Journal): () => Promise<void> {
  const { workspace, local } = journal;
  if (workspace.reach.precedent !== undefined) local.write(WANTED, workspace.reach.precedent);
  const isWanted = local.read<boolean>(WANTED) ?? workspace.config.precedent;
  workspace.reach = { ...workspace.reach, precedent: isWanted };
  let past: Past | undefined;
  let searched = "";

  const recall = async () => {
    const { session } = journal;
    const matter = matterOf(session);
    if (hasTrait(session.work?.opening, "building") || searched === JSON.stringify(matter)) return;
    searched = JSON.stringify(matter);
    past ??= await mergedPlans(workspace, session.base);
    return past.plans.length > 0 ? nonEmpty(await precedentFor(workspace, session, past.plans, matter)) : undefined;
  };

  return async () => {
    const items = isWanted && (await recall().catch(goOnWithout));
    if (!items) return;
    const thread = journal.session.work?.thread.id;
    const entry = await journal.begin({ kind: "precedent", items, body: "" }, { by: BF, thread });
    const sent = precedentsOf(journal.session).filter((each) => each.entry.id === entry?.id);
    notify(workspace, "The seats hear this precedent from merged plans (`--no-precedent` turns it off):");
    for (const each of sent) notify(workspace, `  ${each.label}, ${sourceOf(each)}: ${oneLine(each.text, 100)}`);
  };

  function goOnWithout(error: unknown): undefined {
    if (!(error instanceof BfError) || workspace.signal.aborted) throw error;
    notify(workspace, `Merged plans could not be searched for precedent. ${error.message}`);
  }
}
