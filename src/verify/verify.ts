// `bf verify`: runs the tasks' commands (`commands.ts`), proves those that pass (`proof.ts`), records each result, and
// then has one seat judge the diff (`prompt.ts`, `read-inspection.ts`). `bf verify --base` is in `against-base.ts`.

import { oneLine } from "../base/text.ts";
import { continueCouncil } from "../council/continue.ts";
import { convene } from "../council/loop.ts";
import { nextStep } from "../council/next-step.ts";
import { agentOf, seatNamed } from "../council/seats/attendance.ts";
import { commandsOf, nextToBuild, progressOf } from "../plan/progress.ts";
import type { Task } from "../plan/read.ts";
import { taskStamper } from "../plan/stamps.ts";
import { type Context, notify } from "../session/context.ts";
import type { CouncilEvent, Ended } from "../session/events.ts";
import { followMerge } from "../session/journal/follow-merge.ts";
import type { Journal } from "../session/journal/journal.ts";
import { endedByMerge } from "../session/journal/open.ts";
import { choosePlan, tryChoosePlan } from "../session/load/choose.ts";
import {
  type CurrentPlan,
  checkoutOf,
  currentPlan,
  tasksNamed,
  unapprovedTaskIds,
  withOutput,
} from "../session/load/current-plan.ts";
import { locateByName } from "../session/load/find.ts";
import { tasksJson, tasksSummary } from "../session/queries/tasks.ts";
import { allPassed, type Content, outerAgentOf } from "../transcript/entry.ts";
import { tickless } from "../transcript/plan-hash.ts";
import type { Budget, Session } from "../transcript/session.ts";
import { authorOf } from "../transcript/standing.ts";
import { type Running, runTasks } from "./commands.ts";
import { NO_SHARE } from "./ownership.ts";
import { Prover } from "./proof.ts";
import { EvidenceRecorder, journalToVerify } from "./recorder.ts";
import { riskJson, risksTouching } from "./risks.ts";
import { readWork, type Selection, workFields } from "./work.ts";

interface VerifyRequest extends Running {
  /** With none: all that are built, failed or stale, the next to build, and any other that seems begun. */
  tasks?: string[];
  /** Who reads the diff. Without it, a seat that did not write the plan. */
  seat?: string;
  /** False for `--no-review`: only the commands run, and no seat reads the diff. */
  review?: boolean;
  /** The commit to measure the work from, in place of the plan's base. */
  since?: string;
}

/** Without `request.consent` it runs no command. See docs/scripting.md before changing a field of `json`. */
export async function verify(caller: Context, request: VerifyRequest = {}) {
  const { context, notices } = collectingNotices(caller);
  const { repo, signal } = context;
  const loaded = await choosePlan(context, "verify");
  const { session } = loaded;
  const current = currentPlan(repo, loaded);
  const { text, plan, removed } = current;
  const selection = selectTasks(current, request.tasks);
  const hasTasks = selection.claimed.length + selection.guesses.length > 0;
  const seat = request.review === false || !hasTasks ? undefined : chooseInspector(context, session, request);
  // `loaded` may have been read from HEAD, and results are written to the session's branch.
  const located = await locateByName(context, loaded.located.name);
  // This comes before any command runs, since a command may change the working tree.
  const work = await readWork(context, { ...loaded, located }, selection, request.since);
  const { code, shares } = work;
  const tasks = plan.tasks.filter((task) => shares.has(task));
  const stamp = taskStamper(plan.tasks);
  const shareOf = (task: Task) => shares.get(task) ?? NO_SHARE;
  const about = (task: Task) => ({ ...stamp(task), ...workFields(repo, task, shareOf(task), work) });
  for (const { id, checks } of tasks) {
    for (const check of checks)
      if (check.notRun) notify(context, oneLine(`${id}: a command is not run: ${check.notRun}.`, 400));
  }

  const recorder = new EvidenceRecorder(context, located);
  const prover = new Prover(context, request);
  const ran = new Set<Task>();
  // Nothing is recorded of a guess that nobody has begun, and no seat is asked about it.
  const unbegun = new Set(tasks.filter((task) => shareOf(task).begun === "not"));
  try {
    for await (const { task, commands } of runTasks(context, session, tasks, request)) {
      ran.add(task);
      const { begun = "surely" } = shareOf(task);
      if (begun !== "surely" && !allPassed(commands)) {
        unbegun.add(task);
        notify(context, `Nothing shows that ${oneLine(task.id)} has been begun, so it has not failed.`);
        continue;
      }
      const fields = { ...about(task), ...code, ...(await prover.prove(commands, shareOf(task), session.folder)) };
      await recorder.add({ kind: "evidence", ...fields, body: "" }, { commit: !unbegun.has(task) });
    }
  } finally {
    await prover.close();
  }
  const toJudge = tasks.filter((task) => !unbegun.has(task));
  const journal = seat && toJudge.length > 0 && !signal.aborted ? await recorder.open() : undefined;
  const judged = () =>
    toJudge.map((task) => ({ ...about(task), unclaimed: selection.guesses.includes(task) || undefined }));
  const review = seat && journal ? await inspect(journal, session, text, { seat, ...code, tasks: judged() }) : null;

  const { evidence, failure } = recorder;
  const all = [...session.entries, ...evidence, ...(journal?.session.entries ?? [])];
  const entries = [...new Map(all.map((entry) => [entry.id, entry])).values()];
  const progress = withOutput(repo, progressOf({ entries, undone: session.undone }, plan, checkoutOf(repo)));
  const failed = evidence.filter(({ commands }) => !allPassed(commands)).map(({ task }) => task);
  const notRun = tasks.filter((task) => commandsOf(task).length > 0 && !ran.has(task)).map(({ id }) => id);
  const changedFiles = work.changes.map(({ path }) => path);
  const json = {
    ok: failed.length + notRun.length === 0,
    session: located.name,
    failed,
    notRun,
    unapproved: unapprovedTaskIds(session, plan).filter((id) => tasks.some((task) => task.id === id)),
    removed,
    recorded: failure === undefined,
    folder: session.folder ?? null,
    commit: code.commit ?? null,
    dirty: code.dirty !== undefined,
    since: code.since ?? null,
    tasks: tasksJson(progress).filter((_, at) => progress[at] && shares.has(progress[at].task)),
    next: nextToBuild(progress)?.task.id ?? null,
    review,
    risks: (await risksTouching(caller, loaded, changedFiles)).map(riskJson),
    notices: [...notices, ...(failure ? [`Not recorded. ${failure.message}`] : [])],
  };
  const summary = tasksSummary(located.name, { plan, progress, removed });
  const provenNow = tasks.filter((task) => !shareOf(task).kept).map(({ id }) => id);
  return { json, summary, provenNow, unrecorded: failure?.message, interrupted: signal.aborted };
}

/** A context that also keeps the text of each notice, for `json.notices`. */
function collectingNotices(caller: Context): { context: Context; notices: string[] } {
  const notices: string[] = [];
  const emit = (event: CouncilEvent) => {
    if (event.type === "notice") notices.push(event.text);
    // An inspection that ends normally needs no closing line from the council, since verify prints its own result.
    if (event.type !== "pause" || event.reason !== "inspected") caller.emit(event);
  };
  return { context: { ...caller, emit }, notices };
}

/** Has a seat judge the diff against `planText`. `known` is the session as verify loaded it, with the mainline's entries. */
async function inspect(
  journal: Journal,
  known: Session,
  planText: string,
  opening: Omit<Content<"start-verify">, "kind" | "body">,
) {
  const { pause } = await convene(journal, async () => {
    // A teammate's rulings and waivers may have been merged since this branch was last written.
    if (known.entries.some(({ id }) => !journal.session.byId.has(id))) await followMerge(journal);
    // The entry holds the plan only if that differs from the log's, as after a builder's edit.
    const body = tickless(planText) === tickless(journal.session.plan?.body ?? "") ? "" : planText;
    await journal.write({ kind: "start-verify", ...opening, body });
    return undefined;
  });
  return { seat: opening.seat, reason: pause.reason, failures: pause.failures ?? [] };
}

function selectTasks({ plan, progress }: CurrentPlan, typed: string[] = []): Selection {
  const { tasks } = plan;
  if (typed.length > 0) return { tasks, claimed: tasksNamed(plan, typed), typed: true, guesses: [] };
  const claimed = progress.filter(({ state }) => state !== "todo" && state !== "waiting").map(({ task }) => task);
  const open = tasks.filter((task) => !claimed.includes(task) && !task.closedAt);
  const next = nextToBuild(progress)?.task;
  const guesses = [...open.filter((task) => task === next), ...open.filter((task) => task !== next)];
  return { tasks, claimed, typed: false, guesses, next: guesses[0] === next ? next : undefined };
}

/** The seat that reads the diff: the one named, else an installed one that did not write the plan, else any installed one. */
function chooseInspector(context: Context, session: Session, { seat }: VerifyRequest): string | undefined {
  if (seat !== undefined) {
    const named = seatNamed(session.seats, seat);
    agentOf(context, named);
    return named.name;
  }
  const present = session.seats.filter(({ agent }) => context.agents.get(agent)?.installed());
  if (present.length === 0) notify(context, "No seat's CLI is installed, so nobody reads the diff.");
  const author = authorOf(session) ?? "";
  // If the user's own Claude Code wrote the plan, it has probably built it too, so a Claude seat is avoided as well.
  return (present.find(({ name, agent }) => name !== author && agent !== outerAgentOf(author)) ?? present[0])?.name;
}

/**
 * `bf continue`: finishes a seat's reading of the code if one was cut short, even in a session that is merged or not
 * current, and else the council's own work. In a merged session a finished reading counts too: `bf` may have been killed
 * before it printed the result, and would otherwise answer that the session has been merged.
 */
export async function continueWork(context: Context, budget: Partial<Budget>, author?: string): Promise<Ended> {
  const loaded = await tryChoosePlan(context);
  if (loaded?.session.work?.opening.kind !== "start-verify") return continueCouncil(context, budget, author);
  const located = await locateByName(context, loaded.located.name);
  const isOver = nextStep(loaded.session).kind === "pause" && !endedByMerge(context, located);
  return continueCouncil(context, budget, author, isOver ? undefined : await journalToVerify(context, located));
}
