// Which sessions `bf check` and `bf handoff` are about, also in a checkout that has never run bf.

import { BfError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { findSessions, type Located } from "../git/catalog.ts";
import { type Snapshot, sessionFolders } from "../git/log.ts";
import { headBranch, remoteDefault } from "../git/mainline.ts";
import type { Repo } from "../git/repo.ts";
import { findCommit } from "../git/trees.ts";
import { hasTrait, isBesidePlan } from "../transcript/kinds.ts";
import { isSameText, tickless, tidyPlan } from "../transcript/plan-hash.ts";
import { replay } from "../transcript/replay.ts";
import { checkedOutPlan } from "./checked-out.ts";
import type { Context } from "./context.ts";
import { withLanded } from "./landed.ts";
import { locate, noPlan, readView, type View, viewAt } from "./view.ts";

export interface ChosenView extends View {
  /** It was read from HEAD, so the working tree has its folder. */
  inHead: boolean;
}

export interface ChosenSessions {
  views: ChosenView[];
  /** The values are part of the `--json` output. */
  by: "name" | "current" | "changed" | "all";
}

/** Where CI systems name the branch of a pull request whose merge commit they have checked out. */
const BRANCH_VARIABLES = ["GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_REF_NAME"];

/** The named or current session; else those that this checkout proposes; else all that it has. Each has a plan. */
export async function chooseSessions(context: Context, opened?: View): Promise<ChosenSessions> {
  const located = opened?.located ?? (await locate(context));
  if (located) {
    const view = await latestView(context, located, opened);
    if (!view.plan) throw noPlan();
    return { views: [view], by: context.wanted === undefined ? "current" : "name" };
  }
  const { repo } = context;
  const head = await findCommit(repo, "HEAD");
  const folders = head ? await sessionFolders(repo, head) : new Map<string, string>();
  const changed = head && folders.size > 0 ? await proposedBy(repo, head, folders) : [];
  const names = changed.length > 0 ? changed : [...folders.keys()];
  const everywhere = names.length > 0 ? await findSessions(repo, context.config.branchPrefix) : [];
  const views: ChosenView[] = [];
  for (const name of names) {
    const view = await viewInHead(context, name);
    if (!view?.plan) continue;
    const other = everywhere.find((each) => each.name === name);
    views.push(other && other.where !== "merged" ? withEvidenceOf(await readView(context, other), view) : view);
  }
  if (views.length === 0) throw await nothingHere(context, names);
  if (changed.length > 0) return { views, by: "changed" };
  const active = views.filter(({ session }) => !session.archived);
  return { views: active.length > 0 ? active : views, by: "all" };
}

/** The copy in HEAD, where tasks are ticked after a merge, unless its own branch or the default one has something newer. */
export async function latestView(context: Context, located: Located, opened?: View): Promise<ChosenView> {
  const [branch, head] = await Promise.all([
    withLanded(context.repo, opened ?? (await readView(context, located))),
    viewInHead(context, located.name),
  ]);
  if (!head) return { ...branch, inHead: false };
  const ids = new Set(head.snapshot.entries.map(({ id }) => id));
  const onBranch = new Set(branch.snapshot.entries.map(({ id }) => id));
  const isEdited = ({ plan, session }: View) => !isSameText(session, plan?.hash, session.plan?.plan);
  const isReworded =
    branch.plan !== undefined &&
    [head.plan?.text ?? "", tidyPlan(checkedOutPlan(context.repo, located.name))].every(
      (text) => tickless(text) !== tickless(branch.plan?.text ?? ""),
    );
  const behind =
    branch.snapshot.entries.some((entry) => !ids.has(entry.id) && !checksCode(entry)) ||
    (isReworded && !isEdited(head) && head.snapshot.entries.every(({ id }) => onBranch.has(id)));
  return behind ? withEvidenceOf(head, { ...branch, inHead: false }) : withEvidenceOf(branch, head);
}

function checksCode(entry: Snapshot["entries"][number]): boolean {
  return isBesidePlan(entry) && !hasTrait(entry, "filing");
}

/** After a merge, `bf verify` writes on the session's branch, so each copy may have evidence that the other lacks. */
function withEvidenceOf(other: View, view: ChosenView): ChosenView {
  const ids = new Set(view.snapshot.entries.map(({ id }) => id));
  const more = other.session.entries.filter((entry) => !ids.has(entry.id) && checksCode(entry));
  if (more.length === 0 || other.session.id !== view.session.id) return view;
  const entries = [...view.snapshot.entries, ...more];
  return { ...view, snapshot: { ...view.snapshot, entries }, session: replay(entries) };
}

export async function viewInHead(context: Context, name: string): Promise<ChosenView | undefined> {
  const commit = await findCommit(context.repo, "HEAD");
  const view = commit === undefined ? undefined : await viewAt(context, name, commit);
  return view && { ...view, inHead: true };
}

/** The sessions that HEAD would change on the main line. None if it is on that line. */
async function proposedBy(repo: Repo, head: string, folders: ReadonlyMap<string, string>): Promise<string[]> {
  const main = await remoteDefault(repo);
  const fork = main && (await repo.lookUp(["merge-base", head, main.commit]));
  if (main ? fork === head : await headBranch(repo)) return [];
  const base = fork ?? (await findCommit(repo, `${head}^`));
  if (base) {
    const before = await sessionFolders(repo, base);
    return [...folders.keys()].filter((name) => folders.get(name) !== before.get(name));
  }
  // A clone of one commit has nothing to compare with.
  const message = (await repo.objects.read(head))?.data.toString() ?? "";
  const trailer = /^Botference-Session: (.+)$/m.exec(message)?.[1];
  const branches = BRANCH_VARIABLES.flatMap((variable) => repo.env[variable] ?? []);
  return [...folders.keys()].filter((name) => name === trailer || branches.some((ref) => ref.endsWith(`/${name}`)));
}

async function nothingHere({ repo, config }: Context, planless: string[]): Promise<BfError> {
  if (planless[0]) {
    return new BfError("no-plan", `No plan has been drafted in ${planless.slice(0, 5).join(", ")}.`, {
      hint: `Have one written with \`bf draft --session ${planless[0]}\`.`,
    });
  }
  const [other] = await findSessions(repo, config.branchPrefix);
  return new BfError("no-session", "There is no plan here: no session is current, and this checkout holds none.", {
    hint: other
      ? `Name one, as in \`--session ${other.name}\`. ${bf("sessions")} lists them.`
      : `Start one with ${bf('ask "your question"')}. For a plan in a file, use ${bf("check <file>")}.`,
  });
}
