// Review on a forge. The documents' fields are a promise; see docs/scripting.md.

import { interruption } from "../base/errors.ts";
import type { Pull } from "../forge/forge.ts";
import type { Context } from "../session/context.ts";
import { currentView } from "../session/current-view.ts";
import type { Confirm } from "../sync/first-push.ts";
import type { CommentReply } from "./answers.ts";
import { type Published, publish } from "./publish.ts";
import { type Intake, pullComments } from "./pull.ts";
import { type Outbox, type Outcome, prepareReplies } from "./reply.ts";
import { type PullStatus, pullStatus } from "./status.ts";
import type { Update } from "./survey.ts";

interface ForgeInput {
  remote?: string;
  /** The repository that the request is on, as `owner/name`. */
  repo?: string;
  dryRun?: boolean;
}

export function pr(
  context: Context,
  input: ForgeInput & { draft?: boolean; anew?: boolean; base?: string; confirm?: Confirm } = {},
) {
  const { dryRun = false, draft = false, anew = false } = input;
  return repeatable(context, async () => {
    const published = await publish(context, { ...input, dryRun, draft, anew });
    return { json: publishedJson(published, dryRun), published };
  });
}

export function prPull(
  context: Context,
  { remote, repo, dryRun = false, admit = [] }: ForgeInput & { admit?: string[] } = {},
) {
  return repeatable(context, async () => {
    const intake = await pullComments(context, { remote, repo, dryRun, admit });
    return { json: intakeJson(intake, dryRun), intake };
  });
}

export interface ReplyInput extends ForgeInput {
  /** Is shown what would be posted. It returns the replies to post, or throws to stop. */
  approve(outbox: Outbox): Promise<CommentReply[]>;
  /** Hears of each reply as it is settled, since the next may fail. */
  onOutcome?(outcome: Outcome): void;
}

export function prReply(context: Context, { remote, repo, dryRun = false, approve, onOutcome }: ReplyInput) {
  return repeatable(context, async () => {
    const outbox = await prepareReplies(context, { remote, repo, dryRun });
    const chosen = await approve(outbox);
    const outcomes: Outcome[] = [];
    if (!dryRun) {
      await outbox.post((outcome) => {
        outcomes.push(outcome);
        onOutcome?.(outcome);
      }, chosen);
    }
    return { json: outboxJson(outbox, outcomes, dryRun), outbox };
  });
}

export function prStatus(context: Context, input: Omit<ForgeInput, "dryRun"> = {}) {
  return repeatable(context, async () => {
    const view = await currentView(context);
    const status = await pullStatus(context, view, input, context.signal);
    return { json: pullStatusJson(status), status };
  });
}

/** Turns an interruption into an error which says that it is safe to run the verb again. */
async function repeatable<T>({ signal }: Context, run: () => Promise<T>): Promise<T> {
  try {
    return await run();
  } catch (error) {
    if (!signal.aborted || error !== signal.reason) throw error;
    throw interruption("Interrupted.", "Run the command again: it adds and posts nothing twice.");
  }
}

function pullJson({ repository, number, url, state, draft, title }: Pull) {
  return { repository, number, url, state, draft, title };
}

function publishedJson({ noForge, pull, ...rest }: Published, dryRun: boolean) {
  return { dryRun, ...rest, pull: pull ? pullJson(pull) : null };
}

function labelOf({ session }: Intake, { content }: Update): string | undefined {
  return session.findings.find(({ raised }) => raised.kind === "comment" && raised.source === content.source)?.label;
}

function intakeJson(intake: Intake, dryRun: boolean) {
  const { pull, updates, strangers, verdicts, planChanged } = intake;
  const comments = updates.map((update) => {
    const { source, login, url, path = null, line = null, body, blocking = false, resolved = false } = update.content;
    const finding = labelOf(intake, update) ?? null;
    return { change: update.change, finding, source, login, url, path, line, body, blocking, resolved };
  });
  const given = verdicts.map(({ login, state, access }) => ({ login, state, access }));
  return { dryRun, pull: pullJson(pull), comments, strangers, verdicts: given, planChanged };
}

function outboxJson({ pull, answers, outgoing, open, unpulled }: Outbox, outcomes: Outcome[], dryRun: boolean) {
  const replies = answers.map((unposted) => {
    const outcome = outcomes.find(({ answer }) => answer.source === unposted.source);
    const { finding, source, action, text, edited } = outcome?.answer ?? unposted;
    const { status = "not-posted", url = null } = outcome ?? {};
    return { finding: finding.label, source, login: finding.raised.login, action, text, edited, status, url };
  });
  return { dryRun, pull: pullJson(pull), outgoing, replies, open, unpulled };
}

function pullStatusJson({ pull, plan, ahead, verdicts, unanswered, strangers }: PullStatus) {
  return {
    pull: pullJson(pull),
    plan: plan ?? null,
    ahead: ahead ?? null,
    verdicts: verdicts.map(({ login, state, access, url, at, commit = null, ...seen }) => {
      const { plan = null, version = null, current = null } = seen;
      return { login, state, access, url, at, commit, plan, version, current };
    }),
    unanswered: unanswered.map(({ comment, label = null, progress }) => {
      const { source, login, url, path = null, line = null, body, blocking } = comment;
      return { finding: label, progress, source, login, url, path, line, body, blocking };
    }),
    strangers,
  };
}
