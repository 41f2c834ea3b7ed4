// `bf check`: decides which plans are meant, has `examine` find their problems, and shapes the result.

import { realpathSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { BfError, tolerate } from "../base/errors.ts";
import { readTextOrPipe } from "../base/files.ts";
import { bf } from "../base/hints.ts";
import { LIMITS } from "../base/limits.ts";
import { formatPath } from "../base/paths.ts";
import { oneLine } from "../base/text.ts";
import { isSessionName } from "../git/branch-names.ts";
import { findSession } from "../git/catalog.ts";
import { Repo } from "../git/repo.ts";
import { isBuilt, progressOf } from "../plan/progress.ts";
import { tasksIn } from "../plan/read.ts";
import type { Context, ContextOptions } from "../session/context.ts";
import { packageAround } from "../session/folder.ts";
import { type ChosenBy, choosePlans } from "../session/load/choose.ts";
import { checkoutOf, planOnDisk } from "../session/load/current-plan.ts";
import { type LoadedSession, loadSession, loadSessionAt } from "../session/load/load.ts";
import { committedPath } from "../session/load/plan-file.ts";
import { summaryBeside } from "../session/load/source-file.ts";
import { withContext } from "../session/with-context.ts";
import { PLAN_FILE } from "../transcript/entry.ts";
import { type Examined, examine, type PlanToCheck } from "./examine.ts";

interface CheckInput {
  /** A file, a folder that holds a plan, or a session. With none, the checkout decides. */
  target?: string;
  /** Counts every warning as an error. */
  strict?: boolean;
  /** File names in the result are relative to this folder. By default, to `options.cwd`. */
  relativeTo?: string;
}

/**
 * It takes options and no `Context`, since a plain file can be checked outside a repository.
 * See docs/scripting.md before changing a field of `json`.
 */
export async function check(options: ContextOptions, { target, strict = false, relativeTo }: CheckInput = {}) {
  const checked = await checkPlans(options, target);
  const from = realpathSync(relativeTo ?? options.cwd);
  const plans = checked.plans.map((examined) => planReport(examined, from, strict));

  const problems = plans.flatMap(({ file, session, problems }) => problems.map((one) => ({ file, session, ...one })));
  const count = (counted: string) => problems.filter(({ severity }) => severity === counted).length;
  const json = {
    ok: count("error") === 0,
    errors: count("error"),
    warnings: count("warning"),
    chosenBy: checked.by,
    plans: plans.map(({ file, session, tasks, citations }) => ({ file, session, tasks, citations })),
    problems,
  };
  return { json, plans, notes: checked.plans.flatMap((examined) => [...examined.notes, ...tickNotes(examined)]) };
}

interface Checked {
  by: ChosenBy | "file";
  plans: Examined[];
}

/** A file or folder called `target` wins over a session of that name. */
async function checkPlans(options: ContextOptions, target: string | undefined): Promise<Checked> {
  if (target === undefined) return withContext(options, checkSessions);
  const path = resolve(options.cwd, target);
  const file = [path, join(path, PLAN_FILE)].find(isFile);
  if (file) return { by: "file", plans: [await checkFile(options, file, target)] };
  try {
    return await withContext({ ...options, wanted: target }, checkSessions);
  } catch (error) {
    if (!(error instanceof BfError && ["unknown-session", "not-a-repository"].includes(error.code))) throw error;
    throw new BfError("unknown-plan", `There is no plan file or session called "${oneLine(target)}".`, {
      hint: `Check the path, or list the sessions with ${bf("sessions")}. A teammate's session needs a \`git fetch\` first.`,
    });
  }
}

async function checkSessions(context: Context): Promise<Checked> {
  const { repo } = context;
  const { chosen, by } = await choosePlans(context);
  const plans: Examined[] = [];
  for (const loaded of chosen) {
    plans.push(await examine({ ...planOnDisk(repo, loaded), root: repo.root, stored: { repo, loaded } }, repo));
  }
  return { by, plans };
}

/** A pipe counts, as in `bf check <(…)`. */
function isFile(path: string): boolean {
  try {
    return !statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** If the file is a session's plan or its working copy, that session's findings, sign-offs and drift are checked too. */
async function checkFile(options: ContextOptions, file: string, name: string): Promise<Examined> {
  const { cwd, env } = options;
  const text = (await readTextOrPipe(file, { name, limit: LIMITS.plan })) ?? "";
  const path = statSync(file).isFile() ? realpathSync(file) : file;
  const repo = (await repoAround(dirname(path), env)) ?? (await repoAround(cwd, env));
  const here = realpathSync(cwd);
  // Outside a repository, citations start from the current folder, unless the file lies somewhere else.
  const root = repo?.root ?? (path.startsWith(here + sep) || !statSync(path).isFile() ? here : dirname(path));
  const subject: PlanToCheck = { text, path, root, notes: [] };
  try {
    const [top, folder, session = "", base, ...deeper] = relative(root, path).split(sep);
    const isPlan = top === ".botference" && base === PLAN_FILE && deeper.length === 0 && isSessionName(session);
    if (isPlan && (folder === "sessions" || folder === "local")) {
      const inRepo = { ...options, cwd: root, wanted: undefined };
      const loaded = repo && (await withContext(inRepo, sessionOfFile, session, folder === "sessions"));
      if (repo && loaded) subject.stored = { repo, loaded };
      else subject.notes.push(`git has no session ${session} here, so findings, sign-off and drift were not checked.`);
    }
    subject.folder = repo && ((await packageAround(repo, dirname(path))) ?? (await packageAround(repo, cwd)));
    const summary = summaryBeside(path, () => tasksIn(text));
    if (summary) subject.notes.push(`This plan is built already: ${oneLine(summary)} lies beside it.`);
    return await examine(subject, repo ?? { root, env });
  } finally {
    repo?.close();
  }
}

/** For a file in `.botference/sessions/` (`checkedOut`), HEAD's copy of the session, even if its branch has moved on. */
async function sessionOfFile(context: Context, name: string, checkedOut: boolean): Promise<LoadedSession | undefined> {
  const inHead = checkedOut ? await loadSessionAt(context, name, "HEAD") : undefined;
  if (inHead) return inHead;
  const located = await findSession(context.repo, context.config.branchPrefix, name);
  return located && loadSession(context, located, "checkout");
}

function repoAround(folder: string, env: NodeJS.ProcessEnv): Promise<Repo | undefined> {
  return Repo.open(folder, env).catch(tolerate("not-a-repository", "bare-repository", "git-missing"));
}

/** A ticked task that failed `bf verify` is only a note. The exit code of `bf check` is about the plan, not the code. */
function tickNotes({ stored, plan }: Examined): string[] {
  return (stored ? progressOf(stored.loaded.session, plan, checkoutOf(stored.repo)) : [])
    .filter(({ task, state }) => task.done && !isBuilt(state))
    .map(({ task, state }) => `${task.id} is ticked, but ${bf("tasks")} has it as ${state}.`);
}

/** One plan's part of the result. `from` is the folder that file names are relative to. */
function planReport({ path, root, stored, plan, problems }: Examined, from: string, strict: boolean) {
  const session = stored?.loaded.located.name ?? null;
  const inside = `${from}${sep}`.startsWith(root + sep);
  return {
    // Relative for a file in the plan's repository, so that logs read the same on every machine.
    file: inside && path.startsWith(root + sep) ? relative(from, path) : formatPath(from, path),
    /** For a GitHub annotation, which needs a path in the repository. `file` may be the ignored working copy. */
    committedFile: session === null ? relative(root, path).replaceAll(sep, "/") : committedPath(session),
    /** The folder that citations were looked up in, if the user is outside it. */
    otherRoot: inside ? undefined : root,
    session,
    tasks: plan.tasks.length,
    citations: plan.citations.length,
    problems: problems.map((problem) =>
      strict && problem.severity === "warning" ? { ...problem, severity: "error" as const } : problem,
    ),
  };
}
