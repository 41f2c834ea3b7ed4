// Puts this clone's new commits on a remote branch that was rewritten, so that the commits it dropped are never pushed again.

import { commitsBeyond } from "../git/history.ts";
import type { Snapshot } from "../git/log.ts";
import { mergeText } from "../git/merge.ts";
import { readCommits } from "../git/stored-commits.ts";
import type { Journal } from "../session/journal/journal.ts";
import { rebuildCommit } from "../session/journal/rebuild.ts";
import { encodeEntry } from "../transcript/codec.ts";
import { type Entry, entryPath } from "../transcript/entry.ts";
import { hasTrait } from "../transcript/kinds.ts";
import { planHash, tidyPlan } from "../transcript/plan-hash.ts";
import { loggedPlan, replay } from "../transcript/replay.ts";
import { type MergeOptions, mergeFiles } from "./files.ts";
import { missingFrom, type RemoteSurvey } from "./survey.ts";

/**
 * Makes each commit after `dropped` again on `theirs`, and returns the last with its entries. It moves no ref.
 * With no such commit, that is `theirs` itself.
 */
export async function rebaseOnto(
  journal: Journal,
  { link: { repo }, listing }: RemoteSurvey,
  { dropped, theirs }: Record<"dropped" | "theirs", Snapshot>,
  options: MergeOptions,
): Promise<Pick<Snapshot, "commit" | "entries">> {
  const { name, snapshot: ours } = journal;
  const idsBeyond = async (tip: string, others: string[]) =>
    (await commitsBeyond(repo, tip, [...listing.branches.values(), ...others])).map(({ commit }) => commit);
  const gone = new Set(await idsBeyond(dropped.commit, []));
  const versions = await purgedVersions(journal, dropped, theirs);

  const rebuilt = new Map<string, string>();
  let last: Pick<Snapshot, "commit" | "entries"> = theirs;
  for (const commit of await readCommits(repo, await idsBeyond(ours.commit, [dropped.commit]))) {
    const base = await repo.lookUp(["merge-base", commit.id, dropped.commit]);
    const merged = await mergeFiles(journal, { base, ours: commit.id, theirs: theirs.commit }, options);
    const entries = merged.entries.map((entry) => versions.get(entry.id) ?? entry);
    const purged = entries.filter(({ id }) => versions.has(id));
    const [first = "", ...others] = commit.parents;
    const parents = [
      rebuilt.get(first) ?? theirs.commit,
      ...others.filter((id) => !gone.has(id)).map((id) => rebuilt.get(id) ?? id),
    ];
    const id = await rebuildCommit(repo, commit, {
      name,
      parents,
      onto: merged.root,
      files: Object.fromEntries(purged.map((entry) => [entryPath(entry), encodeEntry(entry)])),
      session: replay(entries),
      message: commit.message,
    });
    rebuilt.set(commit.id, id);
    last = { commit: id, entries };
  }
  return last;
}

/**
 * Every version of the plan holds its whole text, and a comment quotes it. So our new ones repeat whatever the rewrite
 * took out of the plan. This takes the same out of each, and returns them by id.
 */
async function purgedVersions(journal: Journal, dropped: Snapshot, theirs: Snapshot): Promise<Map<string, Entry>> {
  const old = new Set(dropped.entries.map(({ id }) => id));
  const base = loggedPlan(dropped.entries);
  const purged = loggedPlan(theirs.entries.filter(({ id }) => old.has(id)));
  const versions = new Map<string, Entry>();
  // If the whole plan is gone, `mergePlan` reports a conflict, and the user chooses.
  if (purged === base || purged === "") return versions;
  const isPurged = (line: string) => base.includes(line) && !purged.includes(line);
  for (const entry of missingFrom(dropped, journal.snapshot).filter(({ withheld }) => !withheld)) {
    if (entry.kind === "annotation") {
      const comments = entry.comments.map((each) =>
        each.quote?.split("\n").some(isPurged) ? { ...each, quote: undefined } : each,
      );
      versions.set(entry.id, { ...entry, comments });
    }
    if (!hasTrait(entry, "holdsPlan")) continue;
    const texts = { base, ours: tidyPlan(entry.body), theirs: purged };
    const { text } = await mergeText(journal.context.repo, texts, { prefer: "theirs" });
    versions.set(entry.id, { ...entry, body: text, plan: planHash(text) });
  }
  return versions;
}
