// Decides what the unpublished commits hold that must stay on this clone. withhold.ts then makes them again without it.

import { findSession } from "../../git/catalog.ts";
import { hasCheckOutput, withoutCheckOutput } from "../../git/check-output.ts";
import { readSession, type Snapshot } from "../../git/log.ts";
import type { StoredCommit } from "../../git/stored-commits.ts";
import { readObject } from "../../git/trees.ts";
import { decodeEntry } from "../../transcript/codec.ts";
import { type Entry, entryPath, sessionFolder } from "../../transcript/entry.ts";
import { replay } from "../../transcript/replay.ts";
import { mergesQuoting, retitled, unquoted } from "../../transcript/withheld.ts";
import type { Journal } from "../journal/journal.ts";
import { originalsOf } from "../journal/originals.ts";

/** Why the commits are made again. `dry-run` is for a push that is only shown. */
export type Occasion = "undo" | "retry" | "push" | "dry-run";

/** A key of the local state. See `awaitTitle`. */
const AWAITS_TITLE = "awaits-title";

/** Each map is by the path of the turn file in the session's folder, such as `turns/000/0004-user-<id>.md`. */
export interface PrivateTurns {
  /** Undone, discarded by a retry, or removed with `git revert`, before any remote had them. */
  takenBack: Map<string, Entry>;
  /** See `mergesQuoting`. */
  merges: Map<string, Entry>;
  /** Entries that stand, as they will be published: with another title, `unquoted`, or without a check's output, as 0.2 stored it. */
  changed: Map<string, Entry>;
}

/** The paths in the session's folder that a commit changed, with git's letter for each. */
export function changesInFolder(name: string, { changes }: StoredCommit): Map<string, string> {
  const folder = `${sessionFolder(name)}/`;
  const inside = [...changes].filter(([path]) => path.startsWith(folder));
  return new Map(inside.map(([path, status]) => [path.slice(folder.length), status]));
}

/** `commits` are on no remote. `theirs` may have some of their entries all the same, in commits that were rebased. */
export async function privateTurnsIn(
  journal: Journal,
  commits: StoredCommit[],
  theirs: Snapshot | undefined,
  occasion: Occasion,
): Promise<PrivateTurns> {
  const { name, session } = journal;
  const { repo } = journal.context;
  const published = new Set(
    theirs?.entries.filter(({ withheld, abridged }) => !withheld && !abridged).map(({ id }) => id),
  );
  const standing = new Map(session.entries.map((entry) => [entryPath(entry), entry]));
  const takenBack = new Map<string, Entry>();
  const unpublished = new Map<string, Entry>();
  for (const commit of commits) {
    for (const [path, status] of changesInFolder(name, commit)) {
      if (status === "D" || !path.startsWith("turns/")) continue;
      const entry = standing.get(path) ?? (await entryAt(journal, commit, path));
      if (!entry || entry.withheld || published.has(entry.id)) continue;
      (session.byId.has(entry.id) ? unpublished : takenBack).set(path, entry);
    }
  }

  const byPath = (entries: Entry[]) => new Map(entries.map((entry) => [entryPath(entry), entry]));
  const entries = [...unpublished.values()];
  const mayRetitle = entries.some(({ kind }) => kind === "session");
  const titles = mayRetitle ? await newTitles(journal, occasion, takenBack.values()) : [];
  const quoting = unquoted(session.entries, [...takenBack.values()]).filter((entry) =>
    unpublished.has(entryPath(entry)),
  );
  const reworded = [...entries.filter(hasCheckOutput), ...quoting].map((entry) => withoutCheckOutput(repo, entry));
  const merges = mergesQuoting(session, [...takenBack.values()]).filter((merge) => entries.includes(merge));
  return { takenBack, merges: byPath(merges), changed: byPath([...titles, ...reworded]) };
}

/** Undefined for a file that is no entry. */
async function entryAt({ context, name }: Journal, { id }: StoredCommit, path: string): Promise<Entry | undefined> {
  const { data } = await readObject(context.repo, `${id}:${sessionFolder(name)}/${path}`, "blob");
  const decoded = decodeEntry(path, data.toString());
  return "entry" in decoded ? decoded.entry : undefined;
}

/**
 * Notes that the session's only question was taken back, so that it has no title and is named after the day. Its first
 * push gives it the title of the question that stands by then, and a name from that.
 */
export function awaitTitle({ local }: Journal): void {
  local.write(AWAITS_TITLE, true);
}

/**
 * See `retitled`. A fork does not copy undone entries, and one that 0.2 made has its parent's title all the same. So what
 * was undone in each parent counts too.
 */
export async function newTitles(
  journal: Journal,
  occasion: Occasion,
  reverted: Iterable<Entry> = [],
): Promise<Entry<"session" | "fork">[]> {
  const { repo, config } = journal.context;
  const { entries, undone } = journal.session;
  const gone = [...undone, ...reverted];
  for (const { origin } of entries.filter((entry) => entry.kind === "fork")) {
    const located = await findSession(repo, config.branchPrefix, origin.name);
    const parent = located && replay((await readSession(repo, located.name, located.commit))?.entries ?? []);
    if (!located || parent?.id !== origin.session) continue;
    gone.push(...parent.undone, ...(await originalsOf(repo, located.name, parent.undone)));
  }
  const titles = retitled(entries, gone);
  const { title } = journal.session;
  const isPush = occasion === "push" || occasion === "dry-run";
  if (titles.length > 0 || !isPush || !journal.local.read(AWAITS_TITLE) || title === "Untitled") return titles;
  const titled = entries.filter((entry) => entry.kind === "session" || entry.kind === "fork");
  return titled.filter((entry) => entry.title === "").map((entry) => ({ ...entry, title }));
}
