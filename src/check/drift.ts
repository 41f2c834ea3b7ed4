import { oneLine } from "../base/text.ts";
import { isIgnored } from "../git/cites.ts";
import type { Repo } from "../git/repo.ts";
import type { Problem } from "../plan/check.ts";
import type { Plan } from "../plan/read.ts";
import type { ChosenView } from "../session/choose.ts";
import type { Cite } from "../transcript/entry.ts";
import { hasTrait } from "../transcript/kinds.ts";
import type { Session } from "../transcript/session.ts";
import { fileHistoryOf, type History } from "./file-history.ts";

export interface Drift extends History {
  deleted: boolean;
}

export interface DriftProblem extends Problem {
  drift: Drift;
}

const COMMITS_NAMED = 10;

/** The cited files that are no longer as the seats saw them. `today` has each file that the plan names. */
export async function driftOf(
  { repo, view }: { repo: Repo; view: ChosenView },
  { text, plan, today }: { text: string; plan: Plan; today: Cite[] },
): Promise<DriftProblem[]> {
  const planned = new Map(view.session.plan?.cites?.map(({ path, hash }) => [path, hash]));
  const problems: DriftProblem[] = [];
  for (const { path, hash: now } of today) {
    const hash = planned.get(path);
    if (hash === undefined || hash === now) continue;
    const at = writtenAt(view.session, path, hash);
    const history = await fileHistoryOf(repo, { path, hash, at, tip: view.located.commit }, now);
    // Ignored files, such as build output, come and go, and a teammate's clone has none of them.
    if (history.commits.length === 0 && (await isIgnored(repo, history.path))) continue;
    const drift = { ...history, deleted: now === undefined };
    const line = plan.citations.find((cited) => cited.path === path)?.at ?? lineOf(text, path);
    // A planning branch starts from published work, so it can be behind the tree that was planned against.
    const behind = view.inHead && history.commits.length === 0 && !history.uncommitted && !history.shallow;
    problems.push(
      behind
        ? { severity: "notice", rule: "older-base", line, message: behindMessage(drift), drift }
        : { severity: "warning", rule: "drift", line, message: driftMessage(drift), drift },
    );
  }
  return problems;
}

/** A hand edit keeps the cites of the text before it, and so their date. */
function writtenAt({ plans }: Session, path: string, hash: string): string {
  const since = plans.slice(
    Math.max(
      0,
      plans.findLastIndex((entry) => hasTrait(entry, "writesPlan")),
    ),
  );
  return since.find(({ cites }) => cites?.some((cite) => cite.path === path && cite.hash === hash))?.at ?? "";
}

function lineOf(text: string, path: string): number {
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
