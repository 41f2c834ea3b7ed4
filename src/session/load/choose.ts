// Finding and loading in one step, for commands. A builder's or CI's checkout has no current session, since it has
// never run `bf ask`, so the commands about a plan fall back on the sessions whose folders are in HEAD.

import { BfError, isBfError, tolerate, usageError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { planningBranchOf } from "../../git/branch-names.ts";
import { findSessions } from "../../git/catalog.ts";
import { currentSession } from "../../git/local.ts";
import { sessionFolders } from "../../git/log.ts";
import { headBranch, remoteDefault } from "../../git/mainline.ts";
import type { Repo } from "../../git/repo.ts";
import { findCommit } from "../../git/trees.ts";
import type { Context } from "../context.ts";
import { locate, noSession } from "./find.ts";
import { type LoadedSession, loadSession, loadSessionAt, warnOfDamage, withEvidenceFrom } from "./load.ts";
import { noPlan } from "./plan-file.ts";

/** Why sessions were chosen. This is `chosenBy` in `bf check --json`. */
export type ChosenBy = "name" | "current" | "changed" | "all";

/** Where CI systems name the branch of a pull request whose merge commit they have checked out. */
const BRANCH_VARIABLES = ["GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_REF_NAME"];

/**
 * The named or current session, for a query that needs no plan. The user is warned of its damaged files.
 * With `orCheckout`, and no such session, it is the one that `choosePlan` picks, so `bf log` works for a builder too.
 */
export async function loadCurrent(context: Context, { orCheckout = false } = {}): Promise<LoadedSession> {
  const located = await locate(context);
  const loaded = located
    ? await loadSession(context, located, "mainline")
    : orCheckout && (await tryChoosePlan(context));
  if (!loaded) throw noSession();
  if (located) warnOfDamage(context, loaded);
  return loaded;
}

/**
 * The one session whose plan `bf tasks`, `verify`, `handoff` and `amend` act on: the named or current one, else the
 * one in this checkout that has work left. `command` is what the user typed, such as `handoff`, for the hint.
 */
export async function choosePlan(context: Context, command: string): Promise<LoadedSession> {
  const { chosen } = await choosePlans(context).catch(async (error: unknown) => {
    throw (isBfError(error, "no-plan") && (await noPlanButMergedOnes(context, command))) || error;
  });
  // Only this choice needs the Markdown parser, which `bf findings` and `bf diff` are otherwise spared.
  const likely = chosen.length > 1 ? (await import("./current-plan.ts")).withWorkLeft(context.repo, chosen) : chosen;
  if (likely[0] && likely.length === 1) return likely[0];
  const names = (likely.length > 0 ? likely : chosen).map(({ located }) => located.name);
  throw usageError(
    "ambiguous-session",
    `No session is current, and this checkout holds several plans:\n${names.map((name) => `  ${name}`).join("\n")}`,
    `Choose one, as in ${bf(command, { session: names[0] })}.`,
  );
}

/** `choosePlan`, but undefined if there is no plan or there are several. */
export function tryChoosePlan(context: Context): Promise<LoadedSession | undefined> {
  return choosePlan(context, "tasks").catch(tolerate());
}

/**
 * Every session that `bf check` looks at: the named or current one; else those that HEAD changes, as a pull request
 * does; else all that HEAD holds. There is at least one, and each has a plan.
 */
export async function choosePlans(context: Context): Promise<{ chosen: LoadedSession[]; by: ChosenBy }> {
  const located = await locate(context);
  if (located) {
    const loaded = await loadSession(context, located, "checkout");
    if (!loaded.plan) throw noPlan();
    return { chosen: [loaded], by: context.wanted === undefined ? "current" : "name" };
  }
  const { repo } = context;
  const head = await findCommit(repo, "HEAD");
  const folders = head ? await sessionFolders(repo, head) : new Map<string, string>();
  const changed = head && folders.size > 0 ? await sessionsChangedByHead(repo, head, folders) : [];
  const names = changed.length > 0 ? changed : [...folders.keys()];
  const everywhere = names.length > 0 ? await findSessions(repo, context.config.branchPrefix) : [];
  const chosen: LoadedSession[] = [];
  for (const name of names) {
    const loaded = await loadSessionAt(context, name, "HEAD");
    if (!loaded?.plan) continue;
    const branch = everywhere.find((each) => each.name === name && each.where !== "merged");
    chosen.push(branch ? withEvidenceFrom(await loadSession(context, branch), loaded) : loaded);
  }
  if (chosen.length === 0) throw await noPlanInCheckout(context, names);
  if (changed.length > 0) return { chosen, by: "changed" };
  const active = chosen.filter(({ session }) => !session.archived);
  return { chosen: active.length > 0 ? active : chosen, by: "all" };
}

/** The names of the sessions that merging HEAD would change on the default branch. None if HEAD is on that branch. */
async function sessionsChangedByHead(
  repo: Repo,
  head: string,
  folders: ReadonlyMap<string, string>,
): Promise<string[]> {
  const main = await remoteDefault(repo);
  const fork = main && (await repo.lookUp(["merge-base", head, main.commit]));
  if (main ? fork === head : await headBranch(repo)) return [];
  const base = fork ?? (await findCommit(repo, `${head}^`));
  if (base) {
    const before = await sessionFolders(repo, base);
    return [...folders.keys()].filter((name) => folders.get(name) !== before.get(name));
  }
  // `git clone --depth 1` leaves no commit to compare with, so go by HEAD's trailer and by the branch that CI names.
  const message = (await repo.objects.read(head))?.data.toString() ?? "";
  const trailer = /^Botference-Session: (.+)$/m.exec(message)?.[1];
  const branches = BRANCH_VARIABLES.flatMap((variable) => repo.env[variable] ?? []).map(planningBranchOf);
  return [...folders.keys()].filter((name) => name === trailer || branches.some((ref) => ref.endsWith(`/${name}`)));
}

/**
 * After a merge, `bf ask` starts a new session, which becomes the current one and has no plan. Whoever then types
 * `bf tasks` probably means the merged plan, so the hint names it. Undefined if that is not the case.
 */
async function noPlanButMergedOnes(context: Context, command: string): Promise<BfError | undefined> {
  const { repo, config } = context;
  if (context.wanted !== undefined || !currentSession(repo)) return undefined;
  const [merged, another] = (await findSessions(repo, config.branchPrefix)).filter(({ merged }) => merged);
  if (!merged) return undefined;
  const forMerged = another
    ? bf(command.replace(/^\w+/, "$& --session <name>"))
    : bf(command, { session: merged.name });
  return new BfError("no-plan", "The current session has no plan yet.", {
    hint: `For a merged plan, use ${forMerged}. For this one, have a plan written with ${bf("draft")}.`,
  });
}

/** `planless` names the sessions that HEAD does hold. */
async function noPlanInCheckout({ repo, config }: Context, planless: string[]): Promise<BfError> {
  if (planless[0]) {
    return new BfError("no-plan", `No plan has been drafted in ${planless.slice(0, 5).join(", ")}.`, {
      hint: `Have one written with ${bf("draft", { session: planless[0] })}.`,
    });
  }
  const [other] = await findSessions(repo, config.branchPrefix);
  return new BfError("no-session", "There is no plan here: no session is current, and this checkout holds none.", {
    hint: other
      ? `Name one, as in \`--session ${other.name}\`. ${bf("sessions")} lists them.`
      : `Start one with ${bf('ask "your question"')}. For a plan in a file, use ${bf("check <file>", { session: undefined })}.`,
  });
}
