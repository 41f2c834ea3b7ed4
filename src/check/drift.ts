// Drift: a file that the plan cites has changed since the plan was written, so its line numbers may be off.

import { oneLine } from "../base/text.ts";
import { isIgnored } from "../git/cites.ts";
import type { Repo } from "../git/repo.ts";
import type { Problem } from "../plan/check.ts";
import type { Plan } from "../plan/read.ts";
import type { LoadedSession } from "../session/load/load.ts";
import type { Cite } from "../transcript/entry.ts";
import { hasTrait } from "../transcript/kinds.ts";
import type { Session } from "../transcript/session.ts";
import { fileHistoryOf, type History } from "./file-history.ts";

export interface Drift extends History {
  deleted: boolean;
}

interface DriftProblem extends Problem {
  drift: Drift;
}

const COMMITS_NAMED = 10;

/** One problem for each cited file that has drifted. `today` has the hash that each has in the working tree. */
export async function driftOf(
  { repo, loaded }: { repo: Repo; loaded: LoadedSession },
  { text, plan, today }: { text: string; plan: Plan; today: Cite[] },
): Promise<DriftProblem[]> {
  const planned = new Map(loaded.session.plan?.cites?.map((cite) => [cite.path, cite]));
  const problems: DriftProblem[] = [];
  for (const cite of today) {
    const { path } = cite;
    const { hash, file } = planned.get(path) ?? {};
    // Once `apps/web/src/a.ts` is deleted, `src/a.ts` may find another package's file, which does not count.
    const now = file && !cite.file ? undefined : cite.hash;
    if (hash === undefined || hash === now) continue;
    const at = citedAt(loaded.session, path, hash);
    const history = await fileHistoryOf(repo, { path: file ?? path, hash, at, tip: loaded.located.commit }, now);
    // Ignored files, such as build output, come and go, and a teammate's clone has none of them.
    if (history.commits.length === 0 && (await isIgnored(repo, history.path))) continue;
    const drift = { ...history, deleted: now === undefined };
    const line = plan.citations.find((cited) => cited.path === path)?.at ?? firstLineMentioning(text, path);
    // The file differs, yet nothing has changed it since. So the seats saw unpushed work, which this checkout lacks: a
    // session's branch starts from the remote's default branch, as when CI checks out the plan's pull request.
    const behind = loaded.inHead && history.commits.length === 0 && !history.uncommitted && !history.shallow;
    problems.push(
      behind
        ? { severity: "notice", rule: "older-base", line, message: behindMessage(drift), drift }
        : { severity: "warning", rule: "drift", line, message: driftMessage(drift), drift },
    );
  }
  return problems;
}

/**
 * When the plan recorded `hash` for `path`. A hand edit copies the hashes of the version before it, so look from the
 * last draft or revision onward, and take the first entry that has this one.
 */
function citedAt({ plans }: Session, path: string, hash: string): string {
  const since = plans.slice(
    Math.max(
      0,
      plans.findLastIndex((entry) => hasTrait(entry, "writesPlan")),
    ),
  );
  return since.find(({ cites }) => cites?.some((cite) => cite.path === path && cite.hash === hash))?.at ?? "";
}

function firstLineMentioning(text: string, path: string): number {
  return text.slice(0, Math.max(0, text.indexOf(path))).split("\n").length;
}

function behindMessage({ path, deleted }: Drift): string {
  const state = deleted ? "is not in this checkout" : "is not the version that was planned against";
  return `${path} ${state}, and no commit has changed it since: the plan rests on work that is not here yet.`;
}

function driftMessage({ path, deleted, commits, basis, uncommitted, shallow }: Drift): string {
  const named = commits.slice(0, COMMITS_NAMED).map(({ id, subject }) => `${id.slice(0, 7)} ${oneLine(subject, 72)}`);
  if (commits.length > named.length) named.push(`and ${commits.length - named.length} more`);
  if (uncommitted) named.push("an uncommitted change");
  const sentences = [
    `${path} has ${deleted ? "been deleted or moved" : "changed"} since the plan was written${named.length > 0 ? `: ${named.join("; ")}` : ""}.`,
  ];
  if (shallow) sentences.push("This clone is too shallow to name every commit; `git fetch --unshallow` mends that.");
  else if (basis === "time") {
    sentences.push(
      `The version planned against is in no commit here${commits.length > 0 ? ", so these go by date" : ""}.`,
    );
  }
  return sentences.join(" ");
}
