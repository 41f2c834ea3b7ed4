// `bf pr reply`: post the lead's answers and the user's waivers, each in its thread.

import { requireOpen } from "../forge/adapter.ts";
import type { Pull, ReplyOutcome } from "../forge/forge.ts";
import type { CommitLine } from "../git/history.ts";
import { commitWith } from "../session/commits.ts";
import type { Context } from "../session/context.ts";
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
import { titleAndBodyOf } from "./publish.ts";
import { findRequest, forgeFor, readRequest, searchFor } from "./request.ts";
import { lockedUnlessDryRun, openToPush, type PullOptions } from "./run.ts";
import type { PulledFinding } from "./survey.ts";

/** Kept on this clone, so that an edit outlives a failure to post it. */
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
  /** Pushes, posts the `chosen` answers, and refreshes the description. It reports each reply as it is settled, since the next may fail. */
  post(onOutcome: (outcome: Outcome) => void, chosen: CommentReply[]): Promise<void>;
}

export async function prepareReplies(context: Context, options: PullOptions): Promise<Outbox> {
  const { journal, remote } = await openToPush(context, options);
  const { branch } = remote;
  const { signal } = context;
  const choice = await forgeFor(context, remote, signal);
  const search = await searchFor(context, choice, { local: journal.local, repo: options.repo, signal });
  const { forge, pull } = await findRequest(choice, branch, search);
  requireOpen(pull);
  const { feedback, survey } = await readRequest({ forge, pull }, journal.local);

  const rewordings = journal.local.read<Record<string, Rewording>>(REWORDINGS) ?? {};

  async function answersTo(findings: PulledFinding[]): Promise<CommentReply[]> {
    const commitOf = commitFinder(journal);
    const answers: CommentReply[] = [];
    for (const finding of findings)
      answers.push(await replyTo(finding, forge, commitOf, rewordings[finding.raised.source]));
    return answers;
  }

  return lockedUnlessDryRun(journal, options, async () => {
    const { points } = await survey(journal.session);
    const at = (progress: CommentProgress) => points.filter((point) => commentProgressOf(point, feedback) === progress);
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
          // The words are those that the user was shown. Only the links follow the commits as they were pushed.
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

/** One revision answers many comments, so each is looked up once. */
function commitFinder(journal: Journal): (entry: Entry) => Promise<string> {
  const found = new Map<string, string>();
  return async (entry) => {
    const commit = found.get(entry.id) ?? (await commitWith(journal, entryPath(entry), "--diff-filter=A"));
    found.set(entry.id, commit);
    // A file that somebody has moved is still somewhere in the tip.
    return commit || journal.snapshot.commit;
  };
}
