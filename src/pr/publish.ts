// `bf pr`: push the planning branch, and open or update its pull request.

import { BfError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { requireOpen } from "../forge/adapter.ts";
import type { Forge, Pull } from "../forge/forge.ts";
import { withBlock } from "../forge/markers.ts";
import type { CommitLine } from "../git/history.ts";
import { Link } from "../git/remote.ts";
import type { Remote } from "../git/route.ts";
import { commitWith } from "../session/commits.ts";
import { type Context, notify } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";
import { planTextOf } from "../session/view.ts";
import { outgoing, pushSession } from "../sync/exchange.ts";
import { type Confirm, refuseEmptyRemote } from "../sync/first-push.ts";
import { PLAN_FILE, sessionFolder } from "../transcript/entry.ts";
import { amendingIn } from "./amendment.ts";
import { renderDescription } from "./description.ts";
import { forgeFor, keepChosenRepo, searchFor } from "./request.ts";
import { lockedUnlessDryRun, openToPush, type PullOptions } from "./run.ts";
import { isOn } from "./survey.ts";
import { type PullTarget, targetOf } from "./target.ts";
import { pullTitleOf } from "./title.ts";

export interface Published {
  branch: string;
  remote: string;
  target: PullTarget;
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
  context: Context,
  options: PullOptions & { draft: boolean; anew: boolean; base?: string; confirm?: Confirm },
): Promise<Published> {
  const { journal, remote } = await openToPush(context, options);
  const { branch } = remote;
  const { signal } = context;
  // Everything is asked first, so that a missing login, a closed request or a wrong target leaves the remote as it is.
  const choice = await forgeFor(context, remote, signal);
  const { forge } = choice;
  const link = new Link(context.repo, remote, signal);
  const listing = await link.list();
  await refuseEmptyRemote(journal, link, listing);
  const search = await searchFor(context, choice, { local: journal.local, repo: options.repo, signal });
  const found = await forge?.findPull(branch, search);
  if (found && !options.anew) requireOpen(found);
  const open = found?.state === "open" ? found : undefined;
  const target = await targetOf(journal, { link, listing, forge, open, into: search.into, base: options.base });
  const { repository: into, base } = target;
  notify(context, `Pull request: ${branch} on ${remote.name}, into ${base} of ${into ?? remote.name}.`);

  return lockedUnlessDryRun(journal, options, async () => {
    const sent = options.dryRun
      ? { pushed: 0, outgoing: await outgoing(journal, remote) }
      : await push(journal, remote, options.confirm);
    if (!options.dryRun) keepChosenRepo(journal.local, search);
    // Read again, since somebody may have added to the description while this waited for the session or the push.
    const existing = open && (await forge?.findPull(branch, search));
    const { title, body, description } = await titleAndBodyOf(journal, branch, forge, existing);
    const result = { branch, remote: remote.name, target, ...sent, title, description };
    if (!forge || into === null) return { ...result, action: "pushed", noForge: forge ? undefined : choice };
    if (existing) {
      const same = existing.title === title && existing.body === body && existing.base === base;
      const pull = options.dryRun ? existing : await forge.updatePull(existing, { title, body, base: options.base });
      return { ...result, action: same ? "unchanged" : "updated", pull };
    }
    if (options.dryRun) return { ...result, action: "opened" };
    const pull = await forge.createPull({ branch, into, base, title, body, draft: options.draft });
    return { ...result, action: "opened", pull };
  });
}

/** Merges what reviewers have pushed, then pushes. */
async function push(journal: Journal, remote: Remote, confirm?: Confirm): Promise<{ pushed: number }> {
  const { pushed, mergedInto } = await pushSession(journal, remote, { confirm });
  if (mergedInto === undefined) return { pushed };
  throw new BfError("session-merged", `${mergedInto} on ${remote.name} already has all of this session.`, {
    hint: `Change the plan with ${bf("amend")} first. Nothing was pushed.`,
  });
}

/** `branch` is the name on the remote. `body` is `description` inside whatever people have added to the request. */
export async function titleAndBodyOf(
  journal: Journal,
  branch: string,
  forge: Forge | undefined,
  pull: Pull | undefined,
) {
  const { session, snapshot, name } = journal;
  const plan = planTextOf(snapshot, session) ?? "";
  const pathOf = (file: string) => `${sessionFolder(name)}/${file}`;
  const link = (text: string, file: string) =>
    forge ? `[${text}](${forge.fileUrl({ branch }, pathOf(file))})` : `${text}: \`${pathOf(file)}\``;
  const commit = snapshot.plan?.trim() && (await commitWith(journal, PLAN_FILE));
  const permalink = commit ? forge?.fileUrl({ commit }, pathOf(PLAN_FILE)) : undefined;
  const around = pull?.body ?? "";
  const room = (forge?.limits.description ?? USUAL_ROOM) - withBlock(around, "").length;
  const amending = await amendingIn(journal, plan);
  const description = renderDescription(
    {
      session,
      amending,
      plan,
      link,
      permalink,
      shows: (comment) => !!pull && isOn(pull, comment),
    },
    room,
  );
  return {
    title: pullTitleOf(session, plan, pull?.title, amending),
    body: withBlock(around, description),
    description,
  };
}
