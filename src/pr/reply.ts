// `bf pr reply`: post the lead's answers and the user's waivers, each in its thread.

import { requireOpen } from "../forge/adapter.ts";
import type { Pull, ReplyOutcome } from "../forge/forge.ts";
import type { CommitLine } from "../git/history.ts";
import type { Context } from "../session/context.ts";
import { commitWith } from "../session/journal/commit-with.ts";
import type { Journal } from "../session/journal/journal.ts";
import { withSessionLock } from "../session/journal/locking.ts";
import { outgoing, pushSession } from "../sync/exchange.ts";
import { type Entry, entryPath } from "../transcript/entry.ts";
import {
  answeringEntry,
  type CommentProgress,
  type CommentReply,
  commentProgressOf,
  type Rewording,
  replyTo,
} from "./answers.ts";
import type { PulledFinding } from "./comments.ts";
import { titleAndBodyOf } from "./description.ts";
import { findRequest, forgeFor, pullJson, readRequest, searchFor } from "./request.ts";
import { lockedUnlessDryRun, openToPush, type PullOptions, safeToRepeat } from "./run.ts";

/**
 * A key of the session's local state. The user's edits of replies are kept there, so that a failed post does not lose
 * them.
 */
const REWORDINGS = "reworded-replies";

export interface Outcome {
  answer: CommentReply;
  status: ReplyOutcome["status"];
  url?: string;
}

/** What there is to post. Nothing has left the machine until `post` is called. */
export interface Outbox {
  pull: Pull;
  answers: CommentReply[];
  outgoing: CommitLine[];
  /** How many comments wait for the lead, and how many for `bf pr pull`. */
  open: number;
  unpulled: number;
  /** Puts the user's words in place of an answer's, marked as theirs, and returns it as it now reads. */
  reword(answer: CommentReply, words: string): Promise<CommentReply>;
  /** Pushes, posts the `chosen` answers, and refreshes the description. `onOutcome` is told of each reply at once. */
  post(onOutcome: (outcome: Outcome) => void, chosen: CommentReply[]): Promise<void>;
}

interface ReplyOptions extends PullOptions {
  /** Is shown what would be posted. It returns the replies to post, or throws to stop. */
  approve(outbox: Outbox): Promise<CommentReply[]>;
  /** Is told of each reply as soon as it is posted, since the next one may fail. */
  onOutcome?(outcome: Outcome): void;
}

export const postReplies = safeToRepeat(async (context, { approve, onOutcome, ...options }: ReplyOptions) => {
  const outbox = await prepareReplies(context, options);
  const chosen = await approve(outbox);
  const outcomes: Outcome[] = [];
  if (!options.dryRun) {
    await outbox.post((outcome) => {
      outcomes.push(outcome);
      onOutcome?.(outcome);
    }, chosen);
  }
  return { json: outboxJson(outbox, outcomes, options.dryRun), outbox };
});

async function prepareReplies(context: Context, options: PullOptions): Promise<Outbox> {
  const { journal, remote } = await openToPush(context, options);
  const { branch } = remote;
  const choice = await forgeFor(context, remote);
  const search = await searchFor(context, choice, journal.local, options.repo);
  const { forge, pull } = await findRequest(choice, branch, search);
  requireOpen(pull);
  const { feedback, compareWith } = await readRequest({ forge, pull }, journal.local);

  const rewordings = journal.local.read<Record<string, Rewording>>(REWORDINGS) ?? {};

  async function answersTo(findings: PulledFinding[]): Promise<CommentReply[]> {
    const commitOf = commitFinder(journal);
    const answers: CommentReply[] = [];
    for (const finding of findings)
      answers.push(await replyTo(finding, forge, commitOf, rewordings[finding.raised.source]));
    return answers;
  }

  return lockedUnlessDryRun(journal, options, async () => {
    const { tracked } = await compareWith(journal.session);
    const at = (progress: CommentProgress) => tracked.filter((each) => commentProgressOf(each, feedback) === progress);
    const ready = at("ready").flatMap(({ finding }) => finding ?? []);
    return {
      pull,
      answers: await answersTo(ready),
      outgoing: await outgoing(journal, remote),
      open: at("open").length,
      unpulled: at("unpulled").length,
      async reword({ finding }, words) {
        const { name: by } = await context.repo.identity();
        const rewording = { of: answeringEntry(finding)?.id ?? "", by, words };
        rewordings[finding.raised.source] = rewording;
        journal.local.write(REWORDINGS, rewordings);
        return replyTo(finding, forge, commitFinder(journal), rewording);
      },
      post: (onOutcome, chosen) =>
        withSessionLock(journal, false, async () => {
          await pushSession(journal, remote);
          // The push may have rewritten commits, so make the replies again for their links. The words stay as the user
          // saw them.
          const answers = await answersTo(chosen.map(({ finding }) => finding));
          let next = 0;
          for await (const outcome of answers.length > 0 ? forge.reply(pull, answers) : []) {
            const answer = answers[next++];
            if (answer) onOutcome({ answer, status: outcome.status, url: "url" in outcome ? outcome.url : undefined });
          }
          // Somebody may have added to the description while the user was reading.
          const { pull: latest } = await findRequest(choice, branch, search);
          await forge.updatePull(latest, await titleAndBodyOf(journal, branch, forge, latest));
        }),
    };
  });
}

/**
 * Returns a function that finds the commit that added an entry. It caches, since one revision answers many comments.
 */
function commitFinder(journal: Journal): (entry: Entry) => Promise<string> {
  const found = new Map<string, string>();
  return async (entry) => {
    const commit = found.get(entry.id) ?? (await commitWith(journal, entryPath(entry), "--diff-filter=A"));
    found.set(entry.id, commit);
    // If somebody has moved the entry's file, no commit adds that path. Link to the branch's tip instead.
    return commit || journal.snapshot.commit;
  };
}

/** What `bf pr reply --json` prints. Its fields are a promise; see docs/scripting.md. */
function outboxJson({ pull, answers, outgoing, open, unpulled }: Outbox, outcomes: Outcome[], dryRun: boolean) {
  const replies = answers.map((unposted) => {
    const outcome = outcomes.find(({ answer }) => answer.source === unposted.source);
    const { finding, source, action, text, edited } = outcome?.answer ?? unposted;
    const { status = "not-posted", url = null } = outcome ?? {};
    return { finding: finding.label, source, login: finding.raised.login, action, text, edited, status, url };
  });
  return { dryRun, pull: pullJson(pull), outgoing, replies, open, unpulled };
}
