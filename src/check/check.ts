import { realpathSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { BfError, tolerate } from "../base/errors.ts";
import { readTextOrPipe } from "../base/files.ts";
import { bf } from "../base/hints.ts";
import { LIMITS } from "../base/limits.ts";
import { oneLine } from "../base/text.ts";
import { findSession } from "../git/catalog.ts";
import { isSessionName } from "../git/failures.ts";
import { Repo } from "../git/repo.ts";
import { type ChosenSessions, type ChosenView, chooseSessions, latestView, viewInHead } from "../session/choose.ts";
import type { Context, ContextOptions } from "../session/context.ts";
import { type PlanSource, subjectOf } from "../session/plan-source.ts";
import { withContext } from "../session/with-context.ts";
import { PLAN_FILE } from "../transcript/entry.ts";
import { type Examined, examine } from "./examine.ts";

export interface Checked {
  by: ChosenSessions["by"] | "file";
  plans: Examined[];
}

/** `target` is a file, a folder that holds a plan, or a session. With none, the checkout decides. */
export async function check(options: ContextOptions, target: string | undefined): Promise<Checked> {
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
  const { views, by } = await chooseSessions(context);
  const plans: Examined[] = [];
  for (const view of views) plans.push(await examine(subjectOf(context.repo, view), context.repo));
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

async function checkFile(options: ContextOptions, file: string, name: string): Promise<Examined> {
  const { cwd, env } = options;
  const text = (await readTextOrPipe(file, { name, limit: LIMITS.plan })) ?? "";
  const path = statSync(file).isFile() ? realpathSync(file) : file;
  const repo = (await repoAround(dirname(path), env)) ?? (await repoAround(cwd, env));
  const here = realpathSync(cwd);
  const root = repo?.root ?? (path.startsWith(here + sep) || !statSync(path).isFile() ? here : dirname(path));
  const subject: PlanSource = { text, path, root, copies: [], notes: [] };
  try {
    const [top, folder, session = "", base, ...deeper] = relative(root, path).split(sep);
    const isPlan = top === ".botference" && base === PLAN_FILE && deeper.length === 0 && isSessionName(session);
    if (isPlan && (folder === "sessions" || folder === "local")) {
      const inRepo = { ...options, cwd: root, wanted: undefined };
      const view = repo && (await withContext(inRepo, sessionOf, session, folder === "sessions"));
      if (repo && view) subject.stored = { repo, view };
      else subject.notes.push(`git has no session ${session} here, so findings, sign-off and drift were not checked.`);
    }
    return await examine(subject, repo ?? { root, env });
  } finally {
    repo?.close();
  }
}

/** A checked-out plan belongs with the turns that were checked out with it. */
async function sessionOf(context: Context, name: string, checkedOut: boolean): Promise<ChosenView | undefined> {
  const inHead = checkedOut ? await viewInHead(context, name) : undefined;
  if (inHead) return inHead;
  const located = await findSession(context.repo, context.config.branchPrefix, name);
  return located && latestView(context, located);
}

function repoAround(folder: string, env: NodeJS.ProcessEnv): Promise<Repo | undefined> {
  return Repo.open(folder, env).catch(tolerate("not-a-repository", "bare-repository", "git-missing"));
}
