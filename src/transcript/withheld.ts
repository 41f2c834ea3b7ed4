// What is published in place of a turn that was taken back, and of a title that was made from one.

import { oneLine } from "../base/text.ts";
import { type Annotation, BF, type CommandRun, type Content, type Entry, outerAgentOf } from "./entry.ts";
import { hasTrait, KINDS } from "./kinds.ts";
import { replay } from "./replay.ts";
import type { PlanEntry, Session } from "./session.ts";
import { mapText } from "./text-fields.ts";

/** The optional fields that a stub keeps, since the replay reads them from undone entries too. Any other is left out. */
const KEPT_FIELDS = ["agent", "amend", "answers", "decisions", "replaces", "supersedes"];
/** Required fields that have hashes of withheld text, emptied. Somebody who guessed the text could check the guess. */
const HASHES: Record<string, unknown> = { plan: "", hash: "", comments: [] };
/** Stands for the name of a fork's parent, where that name was made from words that were taken back. */
const UNNAMED_ORIGIN = "an earlier session";

/**
 * The entry with none of its words. It keeps its number, its tokens, labels and links to other entries, so that the rest of
 * the log means the same on every clone. For example, a ruling that replaced it still replaces what it had replaced.
 */
export function stubOf(entry: Entry): Entry {
  const { id, seq, thread, by, at, author, labels, kind } = entry;
  const schemas: Record<string, { type: string }> = KINDS[kind].fields.entries;
  const fields = Object.entries(entry)
    .filter(([key]) => KEPT_FIELDS.includes(key) || (key in schemas && schemas[key]?.type !== "optional"))
    .map(([key, value]) => [key, HASHES[key] ?? value]);
  const content = mapText({ ...Object.fromEntries(fields), kind, body: "" } as Content, () => "");
  const usage = "usage" in entry ? { usage: entry.usage } : {};
  return { ...content, ...usage, id, seq, thread, by, at, author, labels, withheld: true };
}

/**
 * The versions of the plan that bf merged while one of `takenBack` still stood, and that a later version has replaced.
 * No undo names them, since they are in nobody's thread, yet each repeats the text that was taken back.
 */
export function mergesQuoting({ entries, plans, plan }: Session, takenBack: readonly Entry[]): Entry[] {
  const spans = takenBack
    .filter((entry) => hasTrait(entry, "holdsPlan"))
    .map(({ id, seq }) => ({
      from: seq,
      to: entries.findLast((entry) => idsTakenBackBy(entry).includes(id))?.seq ?? 0,
    }));
  const merges = plans.filter((version) => version.by === BF && version !== plan);
  return merges.filter(({ seq }) => spans.some(({ from, to }) => from < seq && seq < to));
}

/**
 * A comment quotes the plan, and evidence has its commands. Both outlive a retry that discards that version. This returns
 * such entries among `standing`, without the words that only the plans among `takenBack` have.
 */
export function unquoted(standing: readonly Entry[], takenBack: readonly Entry[]): Entry[] {
  const plansIn = (entries: readonly Entry[]) => entries.filter((entry) => hasTrait(entry, "holdsPlan"));
  const [kept, gone] = [plansIn(standing), plansIn(takenBack)];
  if (gone.length === 0) return [];
  const isOnlyInGone = (has: (version: PlanEntry) => boolean) => gone.some(has) && !kept.some(has);
  const isOnGone = (comment: Annotation) => isOnlyInGone(({ plan }) => plan === comment.plan);
  const isFromGone = ({ command }: CommandRun) =>
    command.split("\n").some((line) => isOnlyInGone(({ body }) => body.includes(line)));
  const ifKept = (quote?: string) => (quote && kept.some(({ body }) => body.includes(quote)) ? quote : undefined);
  return standing.flatMap((entry): Entry | [] => {
    if (entry.kind === "annotation" && entry.comments.some(isOnGone)) {
      const comments = entry.comments.map((each) =>
        isOnGone(each) ? { ...each, plan: "", quote: ifKept(each.quote) } : each,
      );
      return { ...entry, comments };
    }
    if (entry.kind !== "evidence" || !entry.commands.some(isFromGone)) return [];
    return {
      ...entry,
      commands: entry.commands.map((run) => (isFromGone(run) ? { ...run, command: "[taken back]" } : run)),
    };
  });
}

function idsTakenBackBy(entry: Entry): string[] {
  if (entry.kind === "undo") return entry.undoes;
  return entry.kind === "retry" ? entry.discards : [];
}

/**
 * A session takes its title from its first question, and a fork from its parent. If that question is among `undone`,
 * this returns the `session` and `fork` entries among `standing` with a title from what stands. Otherwise it is empty.
 */
export function retitled(standing: readonly Entry[], undone: readonly Entry[]): Entry<"session" | "fork">[] {
  const titled = standing.filter((entry) => entry.kind === "session" || entry.kind === "fork");
  const isFrom = (entries: readonly Entry[], title: string) => entries.some((entry) => isSourceOf(entry, title));
  const takenBack = new Set<Entry>(titled.filter(({ title }) => isFrom(undone, title) && !isFrom(standing, title)));
  if (takenBack.size === 0) return [];

  const untitled = standing.flatMap((entry) => {
    if (!takenBack.has(entry)) return [entry];
    return entry.kind === "session" ? [{ ...entry, title: "" }] : [];
  });
  const title = replay(untitled).title.replace(/^Untitled$/, "");
  return titled.map((entry) => ({
    ...entry,
    ...(takenBack.has(entry) && { title }),
    ...(entry.origin && { origin: { ...entry.origin, name: UNNAMED_ORIGIN } }),
  }));
}

/** Whether bf would have made `title` from this entry. One that a person typed, as in `bf new Export`, has no source. */
function isSourceOf(entry: Entry, title: string): boolean {
  // A long title is cut, and each fork adds to it: "Should we batch or… (fork) (fork)".
  const stem = title.replace(/(…? \(fork\))*…?$/, "");
  if (stem === "") return false;
  if (entry.kind === "title" || entry.kind === "ruling" || hasTrait(entry, "asks")) {
    const line = oneLine(entry.kind === "title" ? entry.title : entry.body);
    return title.includes("…") ? line.startsWith(stem) : line === stem;
  }
  // `bf review` and `bf adopt` begin a session with a document, and take the title from its heading or its file's name.
  // In plan mode, what the user typed comes before it.
  if (entry.seq > (outerAgentOf(entry.by) ? 3 : 2) || !(entry.kind === "handoff" || hasTrait(entry, "holdsPlan")))
    return false;
  const document = `${entry.body} ${("from" in entry && entry.from) || ""}`;
  return stem.match(/[\p{L}\p{N}]+/gu)?.every((word) => document.includes(word)) ?? false;
}
