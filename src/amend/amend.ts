// `bf amend`: has the lead change a plan that building has shown to be wrong. It opens an ordinary draft, whose entry has
// the key `amend`. The council does the rest, and calls on prompt.ts and revision.ts for what differs.
import { BfError, EXIT, usageError } from "../base/errors.ts";
import { tooLarge } from "../base/files.ts";
import { commandLine } from "../base/hints.ts";
import { LIMITS } from "../base/limits.ts";
import { nonEmpty } from "../base/lists.ts";
import { driftOf } from "../check/drift.ts";
import { convene } from "../council/loop.ts";
import { announceCast } from "../council/planning/draft.ts";
import { takeAttendance } from "../council/seats/attendance.ts";
import { citeFiles } from "../git/cites.ts";
import { currentSession, setCurrentSession } from "../git/local.ts";
import { RemoteConnection } from "../git/remote.ts";
import { branchOn, chooseRemote } from "../git/route.ts";
import { citedLines } from "../plan/read.ts";
import { type Context, notify } from "../session/context.ts";
import type { Ended } from "../session/events.ts";
import type { Journal } from "../session/journal/journal.ts";
import { journalAt } from "../session/journal/open.ts";
import { choosePlan } from "../session/load/choose.ts";
import { currentPlan } from "../session/load/current-plan.ts";
import { locate, locateByName } from "../session/load/find.ts";
import { loadSession } from "../session/load/load.ts";
import type { AmendmentEntry } from "../transcript/amendments.ts";
import { outerName } from "../transcript/entry.ts";

interface AmendRequest {
  /** What is wrong with the plan. */
  text: string;
  /** The outer agent that sent the text over MCP, such as `claude`. Without one, the text is the user's. */
  author?: string;
}

export async function amend(context: Context, { text, author }: AmendRequest): Promise<Ended> {
  if (text.trim() === "") {
    throw usageError(
      "empty-input",
      "Say what is wrong with the plan.",
      `For example: ${commandLine('amend "T5 is wrong: …"')}`,
    );
  }
  if (Buffer.byteLength(text) > LIMITS.message) throw tooLarge({ name: "The report", limit: LIMITS.message });
  const { repo, config } = context;
  const loaded = await choosePlan(context, 'amend "…"');
  const { name } = loaded.located;
  // Fails if no CLI is installed, before anything is fetched or reopened.
  takeAttendance(context, loaded.session.seats);
  const located = (await locate(context)) ?? (await locateByName(context, name));
  // This fetches. An outer agent is using the terminal itself, so only for the user may git ask for a password there.
  await fetchMainline(context, name, loaded.session.base, author === undefined).catch((error) => {
    if (!(error instanceof BfError) || error.exit === EXIT.interrupted || context.signal.aborted) throw error;
    if (error.code !== "no-remote") notify(context, `Going by what was last fetched. ${error.message}`);
  });
  const journal = await journalAt(context, located);
  // Make the session current, so that the `bf pr` that follows finds it. An outer agent does so only if no session is
  // current, since the user may be at work in another.
  if (!author || !currentSession(repo)) setCurrentSession(repo, { name, branch: journal.branch.branch });

  return convene(journal, async () => {
    const cast = announceCast(context, journal.session);
    // Whatever the config says, the change is reviewed, and so is the lead's answer to that review.
    const rounds = Math.max(2, config.rounds);
    const content = { kind: "start-draft", ...cast, rounds, amend: await whatIsBuilt(journal), body: text } as const;
    await journal.begin(content, { by: author && outerName(author) });
    return undefined;
  });
}

/** Moves the base's remote-tracking ref as `git fetch` would. `convene` then takes in what was merged on the forge. */
async function fetchMainline({ repo, signal }: Context, name: string, base: string | undefined, terminal: boolean) {
  const branch = base ?? "main";
  const pulledFrom = await repo.lookUp(["config", `branch.${branch}.remote`]);
  const pushedTo = await chooseRemote(repo, { name, branch, usual: branch }, pulledFrom);
  const remote = pushedTo.source ?? pushedTo;
  const link = new RemoteConnection(repo, remote, signal, terminal);
  const listing = await link.list();
  for (const line of new Set([base, listing.main])) {
    const tip = listing.branches.get(line ?? "");
    if (line === undefined || tip === undefined || !(await link.fetch(listing, [line]))) continue;
    await new RemoteConnection(repo, branchOn(remote, line), signal).track(tip);
  }
}

/**
 * The state of each task, and the cited files that have changed, as this checkout has them. This goes into the entry
 * and so is published. It therefore holds only ids and paths that the plan names, and nothing of the user's commits.
 */
async function whatIsBuilt({ context, name, branch, snapshot }: Journal): Promise<AmendmentEntry["amend"]> {
  const { repo } = context;
  const located = await locateByName(context, name);
  const loaded = await loadSession(context, { ...located, branch: branch.branch, commit: snapshot.commit }, "checkout");
  try {
    const { text, plan, progress } = currentPlan(repo, loaded);
    const today = await citeFiles(repo, plan.files, citedLines(plan), loaded.session.folder);
    const drift = (await driftOf({ repo, loaded }, { text, plan, today })).map(({ drift }) => drift.path);
    const tasks = progress.map(({ task, state, run, opinion }) => ({
      id: task.id,
      state,
      because: state === "failed" ? (run && !run.stale ? run.id : opinion?.entry.id) : undefined,
    }));
    return { tasks: nonEmpty(tasks), drift: nonEmpty(drift) };
  } catch (error) {
    // A plan that cannot be read as tasks may be just what needs amending.
    if (error instanceof BfError && error.code === "plan-too-complex") return {};
    throw error;
  }
}
