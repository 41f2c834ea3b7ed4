// `bf pr`: push the planning branch, and open or update its pull request.

import { BfError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { requireOpen } from "../forge/adapter.ts";
import type { Pull } from "../forge/forge.ts";
import type { CommitLine } from "../git/history.ts";
import { RemoteConnection } from "../git/remote.ts";
import type { Remote } from "../git/route.ts";
import { type Context, notify } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";
import { outgoing, pushSession } from "../sync/exchange.ts";
import { type Confirm, refuseEmptyRemote } from "../sync/first-push.ts";
import { titleAndBodyOf } from "./description.ts";
import { forgeFor, keepChosenRepo, pullJson, searchFor } from "./request.ts";
import { lockedUnlessDryRun, openToPush, type PullOptions, safeToRepeat } from "./run.ts";
import { type PullTarget, targetOf } from "./target.ts";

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

interface PublishOptions extends PullOptions {
  draft: boolean;
  /** `--new`: open another request if the last one is closed or merged. */
  anew: boolean;
  base?: string;
  /** Asks the user before the session's first push. */
  confirm?: Confirm;
}

export const publish = safeToRepeat(async (context, options: PublishOptions) => {
  const published = await pushAndOpen(context, options);
  return { json: publishedJson(published, options.dryRun), published };
});

async function pushAndOpen(context: Context, options: PublishOptions): Promise<Published> {
  const { journal, remote } = await openToPush(context, options);
  const { branch } = remote;
  // Check everything before the push, so that a missing login, a closed request or a wrong target changes nothing.
  const choice = await forgeFor(context, remote);
  const { forge } = choice;
  const link = new RemoteConnection(context.repo, remote, context.signal);
  const listing = await link.list();
  await refuseEmptyRemote(journal, link, listing);
  const search = await searchFor(context, choice, journal.local, options.repo);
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

/** What `bf pr --json` prints. Its fields are a promise; see docs/scripting.md. */
function publishedJson({ noForge, pull, ...rest }: Published, dryRun: boolean) {
  return { dryRun, ...rest, pull: pull ? pullJson(pull) : null };
}
