import { BfError } from "../base/errors.ts";
import { continueCouncil } from "../council/continue.ts";
import { convene } from "../council/loop.ts";
import { nextStep } from "../council/next-step.ts";
import { agentOf, seatNamed } from "../council/seats.ts";
import type { Located } from "../git/catalog.ts";
import { withCheckOutput } from "../git/check-output.ts";
import { nextToBuild, progressOf, taskStamper } from "../plan/progress.ts";
import type { Task } from "../plan/read.ts";
import { type Context, notify } from "../session/context.ts";
import { type Building, buildingOf, chooseIfAny, chooseOne, tasksNamed, withOutput } from "../session/current-plan.ts";
import type { Ended, Pause } from "../session/events.ts";
import { followMerge } from "../session/journal/follow-merge.ts";
import type { Journal } from "../session/journal/journal.ts";
import { endedByMerge, journalAt } from "../session/journal/open.ts";
import { locateByName } from "../session/view.ts";
import { type Content, type Entry, outerAgentOf, USER } from "../transcript/entry.ts";
import { tickless } from "../transcript/plan-hash.ts";
import type { Budget, Session } from "../transcript/session.ts";
import { authorOf } from "../transcript/standing.ts";
import { type Running, runTasks } from "./commands.ts";
import { type Built, builtSince, filesOf } from "./work.ts";

export interface VerifyRequest extends Running {
  /** With none: those that are ticked, failed or stale, and the next to build. */
  tasks?: string[];
  /** Who reads the diff. Without it, a seat that did not write the plan. */
  seat?: string;
  /** False leaves the diff unread. */
  review?: boolean;
  /** The commit to measure the work from, in place of the plan's base. */
  since?: string;
}

export interface Verified extends Building {
  built: Built;
  checked: Task[];
  /** This run's results, recorded or not. */
  evidence: Entry<"evidence">[];
  /** Why they are not in the log, if they are not. */
  unrecorded?: BfError;
  review?: Pause & { seat: string };
}

export async function verify(context: Context, request: VerifyRequest): Promise<Verified> {
  const { repo, signal } = context;
  const building = buildingOf(await chooseOne(context, "verify"));
  const { plan, view } = building;
  const checked = request.tasks?.length ? tasksNamed(plan, request.tasks) : dueOf(building);
  const seat = request.review === false || checked.length === 0 ? undefined : readerOf(context, view.session, request);
  const located = await locateByName(context, building.name);
  // Before any command runs, since a command may change the tree.
  const built = await builtSince(repo, located, request.since);
  const { files: _, ...code } = built;
  const stamp = taskStamper(plan.tasks);
  const about = (task: Task) => ({ ...stamp(task), files: filesOf(task, plan.tasks, built) });

  const recorder = new Recorder(context, located);
  for await (const { task, commands } of runTasks(repo, checked, request, signal)) {
    await recorder.add({ kind: "evidence", ...about(task), ...code, commands, body: "" });
  }
  const journal = seat && !signal.aborted ? await recorder.open() : undefined;
  let review: Verified["review"];
  if (seat && journal) {
    const { text } = building.subject;
    const { pause } = await convene(journal, async () => {
      // A teammate's rulings and waivers may have been merged since this branch was last written.
      if (view.session.entries.some(({ id }) => !journal.session.byId.has(id))) await followMerge(journal);
      const body = tickless(text) === tickless(journal.session.plan?.body ?? "") ? "" : text;
      await journal.write({ kind: "start-verify", seat, ...code, tasks: checked.map(about), body });
      return undefined;
    });
    review = { ...pause, seat };
  }

  const { evidence, failure: unrecorded } = recorder;
  const all = [...view.session.entries, ...evidence, ...(journal?.session.entries ?? [])];
  const entries = [...new Map(all.map((entry) => [entry.id, entry])).values()];
  const progress = progressOf({ entries, undone: view.session.undone }, plan);
  return withOutput(repo, { ...building, progress, built, checked, evidence, unrecorded, review });
}

function dueOf({ progress }: Building): Task[] {
  const next = nextToBuild(progress);
  return progress
    .filter((each) => each.task.done || each.state === "failed" || each.state === "stale" || each === next)
    .map(({ task }) => task);
}

function readerOf(context: Context, session: Session, { seat }: VerifyRequest): string | undefined {
  if (seat !== undefined) {
    const named = seatNamed(session.seats, seat);
    agentOf(context, named);
    return named.name;
  }
  const present = session.seats.filter(({ agent }) => context.agents.get(agent)?.installed());
  if (present.length === 0) notify(context, "No seat's CLI is installed, so nobody reads the diff.");
  const author = authorOf(session) ?? "";
  // An outer agent that wrote the plan is likely to have built it too.
  return (present.find(({ name, agent }) => name !== author && agent !== outerAgentOf(author)) ?? present[0])?.name;
}

/** Commits results as one thread. Where the log cannot be written, it keeps them all the same, and the reason. */
class Recorder {
  readonly evidence: Entry<"evidence">[] = [];
  failure: BfError | undefined;
  private readonly context: Context;
  private readonly located: Located;
  private journal: Journal | undefined;

  constructor(context: Context, located: Located) {
    this.context = context;
    this.located = located;
  }

  async open(): Promise<Journal | undefined> {
    this.journal ??= await this.attempt(async () => {
      const journal = await journalToVerify(this.context, this.located);
      await journal.branch.checkWritable();
      return journal;
    });
    return this.failure ? undefined : this.journal;
  }

  async add(content: Content<"evidence">): Promise<void> {
    const journal = await this.open();
    const entry = await this.attempt(async () => journal?.write(content, { thread: this.evidence[0]?.thread }));
    // Its number puts it after all that is recorded.
    const unwritten = { id: `unrecorded-${this.evidence.length}`, seq: Number.MAX_SAFE_INTEGER, thread: "", by: USER };
    this.evidence.push(
      entry?.kind === "evidence"
        ? withCheckOutput(this.context.repo, entry)
        : { ...content, ...unwritten, at: new Date().toISOString() },
    );
  }

  private async attempt<T>(write: () => Promise<T>): Promise<T | undefined> {
    try {
      return this.failure ? undefined : await write();
    } catch (error) {
      if (!(error instanceof BfError)) throw error;
      this.failure = error;
      return undefined;
    }
  }
}

/** Merged or not. Taking in the builder's ticks as an edit would make a merged session look unmerged. */
async function journalToVerify(context: Context, located: Located): Promise<Journal> {
  const journal = await journalAt(context, located);
  journal.leavesPlan = true;
  return journal;
}

/**
 * For `bf continue`: a reading of the code that was cut short, also in a session that is merged or not current. In a
 * merged session a finished one counts too, since the run may have died before it said so.
 */
async function unfinishedInspection(context: Context): Promise<Journal | undefined> {
  const current = await chooseIfAny(context);
  const session = current?.view.session;
  if (!current || session?.work?.opening.kind !== "start-verify") return undefined;
  const located = await locateByName(context, current.name);
  if (nextStep(session).kind === "pause" && !endedByMerge(context, located)) return undefined;
  return journalToVerify(context, located);
}

/** `bf continue`: finishes a seat's reading of the code if one was cut short, and else the council's own work. */
export async function continueWork(context: Context, budget: Partial<Budget>, author?: string): Promise<Ended> {
  return continueCouncil(context, budget, author, await unfinishedInspection(context));
}
