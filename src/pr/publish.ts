// `bf pr`: publish a version of the plan on its review branch, and open or update the pull request.

import { bf } from "../base/hints.ts";
import { requireOpen } from "../forge/adapter.ts";
import type { Pull } from "../forge/forge.ts";
import type { CommitLine } from "../git/history.ts";
import { type Context, notify } from "../session/context.ts";
import type { Journal } from "../session/journal/journal.ts";
import { askToPublish, type Confirm, refuseEmptyRemote } from "../sync/first-push.ts";
import { sessionFolder } from "../transcript/entry.ts";
import { titleAndBodyOf } from "./description.ts";
import { keepChosenRepo, pullJson } from "./request.ts";
import { publishVersion } from "./review-branch.ts";
import { lockedUnlessDryRun, openRequest, type PullOptions, safeToRepeat } from "./run.ts";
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
  /** `--new`: open another request if the last one is closed. */
  anew: boolean;
  base?: string;
  /** Asks the user before the session's first request. */
  confirm?: Confirm;
}

export const publish = safeToRepeat(async (context, options: PublishOptions) => {
  const published = await pushAndOpen(context, options);
  return { json: publishedJson(published, options.dryRun), published };
});

async function pushAndOpen(context: Context, options: PublishOptions): Promise<Published> {
  // Check everything before the push, so that a missing login, a closed request or a wrong target changes nothing.
  const { journal, review } = await openRequest(context, options);
  const { remote, choice, search, open, old, finished } = review;
  const { forge } = choice;
  const { branch } = remote;
  await refuseEmptyRemote(journal, remote, review.listing);
  if (!open && !options.anew && finished?.pull.state === "closed") requireOpen(finished.pull);
  const target = await targetOf(journal, review, options.base);
  const { repository: into, base } = target;
  notify(context, `Pull request: ${branch} on ${remote.name}, into ${base} of ${into ?? remote.name}.`);
  if (old) notify(context, `It replaces ${old.pull.url}, which holds the whole conversation. Close that one.`);

  return lockedUnlessDryRun(journal, options, async () => {
    const beforeFirstPush = () => askToPublish(journal, nameWarning(journal), options.confirm);
    const version = await publishVersion(journal, review, target, { ...options, beforeFirstPush });
    const sent = options.dryRun ? { pushed: 0, outgoing: version.outgoing } : { pushed: version.outgoing.length };
    if (!options.dryRun) keepChosenRepo(journal.local, search);
    else if (!open && !version.base.snapshot) notify(context, nameWarning(journal));
    // Read again, since somebody may have added to the description while this waited for the session or the push.
    const existing = open && (await forge?.findPull(branch, search));
    const { title, body, description } = await titleAndBodyOf(journal, review, version, existing);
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

function nameWarning({ name }: Journal): string {
  return (
    `This publishes the plan and its decisions, and not the conversation, in ${sessionFolder(name)}/. ` +
    `Until it is published, ${bf("rename --name <name>")} changes that folder's name.`
  );
}

/** What `bf pr --json` prints. Its fields are a promise; see docs/scripting.md. */
function publishedJson({ noForge, pull, ...rest }: Published, dryRun: boolean) {
  return { dryRun, ...rest, pull: pull ? pullJson(pull) : null };
}
