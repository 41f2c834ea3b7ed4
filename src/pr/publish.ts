// `bf pr`: push the planning branch, and open or update its pull request.
import { BfError } from "../base/errors.ts";
import { requireOpen } from "../forge/adapter.ts";
import type { Forge, Pull } from "../forge/forge.ts";
import { withBlock } from "../forge/markers.ts";
import { commitWith } from "../session/commits.ts";
import type { Journal } from "../session/journal/journal.ts";
import { openJournal, withSessionLock } from "../session/journal/open.ts";
import { workingCopyOf } from "../session/journal/plan-files.ts";
import { noPlan, planTextOf } from "../session/view.ts";
import { notify, type Workspace } from "../session/workspace.ts";
import type { CommitLine } from "../store/history.ts";
import type { Remote } from "../store/remote.ts";
import { outgoing, pushSession, remoteOf } from "../sync/exchange.ts";
import { PLAN_FILE, sessionFolder } from "../transcript/entry.ts";
import { renderDescription, titleOf } from "./description.ts";
import { forgeFor } from "./request.ts";
import { isOn } from "./survey.ts";

export interface Options {
  remote?: string;
  dryRun: boolean;
}

export interface Published {
  branch: string;
  remote: string;
  /** In a dry run, what would happen. `pushed` is for a remote with no forge. */
  action: "opened" | "updated" | "unchanged" | "pushed";
  pushed: number;
  /** What a dry run would push. */
  outgoing?: CommitLine[];
  title: string;
  description: string;
  pull?: Pull;
  noForge?: { reason: string; hint?: string };
}

/** Used where there is no forge to ask. */
const USUAL_ROOM = 65_000;

export async function publish(
  workspace: Workspace,
  options: Options & { draft: boolean; anew: boolean },
): Promise<Published> {
  const journal = await openJournal(workspace);
  const { branch } = journal.branch;
  if (planTextOf(journal.snapshot, journal.session) === undefined) throw noPlan();
  const remote = await remoteOf(journal, options.remote);
  // The forge is asked first, so that a missing login or a closed request leaves the remote as it is.
  const choice = await forgeFor(workspace, remote, workspace.signal);
  const { forge } = choice;
  const found = await forge?.findPull(branch);
  if (found && !options.anew) requireOpen(found);

  return writing(journal, options, async () => {
    const sent = options.dryRun
      ? { pushed: 0, outgoing: await outgoing(journal, remote) }
      : await push(journal, remote);
    // Read again, since somebody may have added to the description while this waited for the session or the push.
    const existing = found?.state === "open" ? await forge?.findPull(branch) : undefined;
    const page = await pageOf(journal, forge, existing);
    const { title, body } = page;
    const result = { branch, remote: remote.name, ...sent, title, description: page.description };
    if (!forge) return { ...result, action: "pushed", noForge: choice };
    if (existing) {
      const action = existing.title === title && existing.body === body ? "unchanged" : "updated";
      return { ...result, action, pull: options.dryRun ? existing : await forge.updatePull(existing, page) };
    }
    if (options.dryRun) return { ...result, action: "opened" };
    const own = await forge.repository();
    const { name: into, defaultBranch: base } = own.parent ?? own;
    const pull = await forge.createPull({ branch, into, base, title, body, draft: options.draft });
    return { ...result, action: "opened", pull };
  });
}

/** Holds the session for `action`. A dry run does not, since that commits whatever an editor has left. */
export function writing<T>(journal: Journal, { dryRun }: Options, action: () => Promise<T>): Promise<T> {
  if (!dryRun) return withSessionLock(journal, false, action);
  if (workingCopyOf(journal).edit()) {
    notify(journal.workspace, "The working copy of the plan has an edit, which a real run would commit first.");
  }
  return action();
}

/** Merges what reviewers have pushed, then pushes. */
async function push(journal: Journal, remote: Remote): Promise<{ pushed: number }> {
  const { pushed, mergedInto } = await pushSession(journal, remote);
  if (mergedInto === undefined) return { pushed };
  throw new BfError("session-merged", `${mergedInto} on ${remote.name} already has all of this session.`, {
    hint: "Change the plan with `bf draft` or `bf edit` first. Nothing was pushed.",
  });
}

/** `body` is `description` inside whatever people have added to the request. */
export async function pageOf(journal: Journal, forge: Forge | undefined, pull: Pull | undefined) {
  const { session, snapshot, name, branch } = journal;
  const pathOf = (file: string) => `${sessionFolder(name)}/${file}`;
  const link = (text: string, file: string) =>
    forge ? `[${text}](${forge.fileUrl({ branch: branch.branch }, pathOf(file))})` : `${text}: \`${pathOf(file)}\``;
  const commit = snapshot.plan?.trim() && (await commitWith(journal, PLAN_FILE));
  const permalink = commit ? forge?.fileUrl({ commit }, pathOf(PLAN_FILE)) : undefined;
  const around = pull?.body ?? "";
  const room = (forge?.limits.description ?? USUAL_ROOM) - withBlock(around, "").length;
  const description = await renderDescription(
    {
      session,
      plan: planTextOf(snapshot, session) ?? "",
      link,
      permalink,
      shows: (comment) => !!pull && isOn(pull, comment),
    },
    room,
  );
  return { title: await titleOf(session, pull?.title), body: withBlock(around, description), description };
}
