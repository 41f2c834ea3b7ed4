// `bf show`. Apart from the plan, each page is rendered from the log as it is now, and not read from the branch.

import { BfError, tolerate, usageError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { listOf, oneLine } from "../../base/text.ts";
import type { Repo } from "../../git/repo.ts";
import { WorkingCopy } from "../../git/working-copy.ts";
import { isBuilt, nextToBuild } from "../../plan/progress.ts";
import { readPlan } from "../../plan/read.ts";
import { checkedHashes } from "../../plan/stamps.ts";
import { carryTicks } from "../../plan/ticks.ts";
import type { Entry } from "../../transcript/entry.ts";
import { PAGES } from "../../transcript/entry.ts";
import { renderDecisions } from "../../transcript/pages/decisions.ts";
import { renderPreview } from "../../transcript/pages/preview.ts";
import { renderTurn } from "../../transcript/pages/turn.ts";
import { tickless, tidyPlan } from "../../transcript/plan-hash.ts";
import { wordsNotHere } from "../../transcript/record.ts";
import type { Context } from "../context.ts";
import { checkpointPage } from "../finalized-pages.ts";
import { choosePlan } from "../load/choose.ts";
import { currentPlanText, taskNamed, tryCurrentPlan } from "../load/current-plan.ts";
import { locate, noSession } from "../load/find.ts";
import { type LoadedSession, loadSession, warnOfDamage } from "../load/load.ts";
import { noPlan } from "../load/plan-file.ts";
import { entriesOfTurn } from "./log.ts";
import { type TasksSummary, tasksSummary } from "./tasks.ts";

interface Page {
  text: string;
  /** For the plan and the checkpoint. */
  tasks?: TasksSummary;
  /** For a turn. */
  entries?: Entry[];
  /** The working copy has edits, other than ticks, that `text` lacks. */
  uncommittedEdit?: boolean;
  /** The plan has changed since this checkpoint was written. */
  staleCheckpoint?: boolean;
}

/** `page` is a page's name (`decisions`), its file's name (`decisions.md`), a task, a turn's number, or an entry's id. */
export async function show(context: Context, input: { page?: string } = {}) {
  const page = pageNamed(input.page);
  const loaded = await sessionToShow(context, page === "transcript" || page === "turn");
  warnOfDamage(context, loaded);
  const pages: Record<typeof page, () => Page> = {
    plan: () => showPlan(context.repo, loaded),
    checkpoint: () => showCheckpoint(context.repo, loaded),
    decisions: () => ({ text: renderDecisions(loaded.session) }),
    transcript: () => showTranscript(context.repo, loaded),
    task: () => showTask(context.repo, loaded, input.page ?? ""),
    turn: () => showTurn(loaded, input.page ?? ""),
  };
  const { uncommittedEdit = false, staleCheckpoint = false, ...shown } = pages[page]();
  return { json: { session: loaded.located.name, page, ...shown }, uncommittedEdit, staleCheckpoint };
}

/**
 * The session that `bf tasks` would use. One with no plan can be shown too, since it has a transcript.
 * With `needsWords` it is read as `bf log` reads it: after a merge, HEAD's copy is only the record.
 */
async function sessionToShow(context: Context, needsWords: boolean): Promise<LoadedSession> {
  const located = await locate(context);
  const loaded = located
    ? await loadSession(context, located, needsWords ? "mainline" : "checkout")
    : await choosePlan(context, "show").catch(tolerate("no-session"));
  if (!loaded) throw noSession();
  return loaded;
}

/** A tick in the working copy shows at once. Any other edit there shows only when it has been committed. */
function showPlan(repo: Repo, loaded: LoadedSession): Page {
  if (!loaded.plan) throw noPlan();
  const { name } = loaded.located;
  const stored = loaded.plan.text;
  const current = tryCurrentPlan(repo, loaded);
  // A plan that is too complex to read as tasks can still be printed.
  const newest = current?.text ?? currentPlanText(repo, loaded);
  const edited = new WorkingCopy(repo.root, name).edit()?.text;
  const differsFromEdit = (text: string) => edited !== undefined && tickless(edited) !== tickless(text);
  const text = !differsFromEdit(newest) && differsFromEdit(stored) ? carryTicks(newest, stored) : newest;
  return { text, ...(current && { tasks: tasksSummary(name, current) }), uncommittedEdit: differsFromEdit(text) };
}

function showTask(repo: Repo, loaded: LoadedSession, typed: string): Page {
  const { text, uncommittedEdit } = showPlan(repo, loaded);
  const { source } = taskNamed(readPlan(text, checkedHashes(loaded.session.entries)), typed);
  // A nested task would be read as code if it kept its indentation.
  const indent = source.search(/\S/);
  return { text: `${source.replace(new RegExp(`^[ \t]{0,${indent}}`, "gm"), "")}\n`, uncommittedEdit };
}

function showCheckpoint(repo: Repo, loaded: LoadedSession): Page {
  const { located, session, plan } = loaded;
  if (!plan) throw noPlan();
  const staleCheckpoint = plan.hash !== session.checkpoint?.plan;
  const current = tryCurrentPlan(repo, loaded);
  const tasks = current && tasksSummary(located.name, current);
  // With today's progress, the checkpoint names the same next task as `bf handoff` does.
  const progress = current && {
    tasks: current.progress.map(({ state }) => ({ done: isBuilt(state) })),
    next: nextToBuild(current.progress)?.task.source,
    stopped: tasks?.note ?? undefined,
  };
  const text = checkpointPage(session, staleCheckpoint ? undefined : progress, hasConversation(loaded));
  if (text) return { text, ...(tasks && { tasks }), staleCheckpoint };
  throw new BfError("no-checkpoint", "This session has no checkpoint yet.", { hint: `${bf("finalize")} writes one.` });
}

/** False on a clone that has only the record that a pull request holds. */
function hasConversation({ session }: LoadedSession): boolean {
  return session.entries.some(({ abridged }) => !abridged);
}

/** All that a push would publish. That includes a hand edit of the plan, in the working copy or committed with git. */
function showTranscript(repo: Repo, loaded: LoadedSession): Page {
  const { located, session, plan } = loaded;
  if (!hasConversation(loaded)) throw wordsNotHere("The conversation");
  const texts = [plan?.text, new WorkingCopy(repo.root, located.name).edit()?.text].filter(
    (text) => text !== undefined,
  );
  const edits = texts.filter((text) => tidyPlan(text) !== tidyPlan(session.plan?.body));
  return { text: renderPreview(session, edits) };
}

function showTurn({ session }: LoadedSession, typed: string): Page {
  const entries = entriesOfTurn(session, typed);
  return { text: entries.map((entry) => renderTurn(session, entry)).join("\n"), entries };
}

/** The page that the user means: `plan` for "implementation-plan.md", `turn` for "7", and `task` for "T4" or "2.1". */
export function pageNamed(name = "plan") {
  const typed = name.toLowerCase().replace(/^implementation-|\.md$/g, "");
  if (/^(t\d{1,9}|\d+\.\d+)(\.\d+)*$/.test(typed)) return "task";
  const page = /^(\d+|[a-z0-9]{12,64})$/.test(typed) ? "turn" : PAGES.find((name) => name === typed);
  if (!page)
    throw usageError(
      "usage",
      `There is no page "${oneLine(typed, 40)}".`,
      `Choose ${listOf([...PAGES, "a task such as T4", "the number of a turn"], "or")}.`,
    );
  return page;
}
