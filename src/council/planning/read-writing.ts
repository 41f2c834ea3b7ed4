// Makes a log entry of the lead's reply: a `draft`, a `revision`, or an `answer` if the plan's text does not change. An
// answer marked `incomplete` makes `nextStep` ask again.

import { BfError } from "../../base/errors.ts";
import { tooLarge } from "../../base/files.ts";
import { shortHash } from "../../base/ids.ts";
import { LIMITS } from "../../base/limits.ts";
import { nonEmpty } from "../../base/lists.ts";
import { readPlan } from "../../plan/read.ts";
import { comparePlans } from "../../plan/reply/compare.ts";
import { partsOf, writtenIn } from "../../plan/reply/written.ts";
import { withTicksAfterRevision } from "../../plan/ticks.ts";
import { type Context, notify } from "../../session/context.ts";
import { planFields, storablePlan } from "../../session/journal/plan-versions.ts";
import { storable, withoutCredentials } from "../../session/journal/stamp.ts";
import type { Content, Entry } from "../../transcript/entry.ts";
import { isSameText, plainPlan } from "../../transcript/plan-hash.ts";
import type { Finding, Session } from "../../transcript/session.ts";
import { byLabel, lastWritten, needsAnswer, standingRulings } from "../../transcript/standing.ts";
import { unheardRulings } from "../../transcript/up-to-date.ts";
import { type CommonFields, type SeatReply, wordsToStore } from "../turn/messages.ts";
import { refusedReply } from "./lead.ts";

type PlanText = Pick<Content<"revision">, "body" | "plan" | "cites" | "problems" | "remarks" | "removed" | "amended">;
type Refusal = Pick<Content<"answer">, "misses" | "drops">;

export async function readWriting(
  context: Context,
  session: Session,
  said: CommonFields,
  reply: SeatReply,
): Promise<Content> {
  // A message with a plan or a block counts, wherever in the turn it came. Other words before a tool call are set apart.
  const parts = reply.parts.map(({ text, isEarlier }) => {
    const { whole, edits } = partsOf(plainPlan(isEarlier ? text : ""), session.plan?.body);
    return { text, isEarlier: isEarlier && !whole && edits.length === 0 };
  });
  const messages = parts.filter(({ isEarlier }) => !isEarlier).map(({ text }) => text);
  const doubt = [...new Set(reply.faults.flatMap(({ problem, slight }) => (slight ? [] : problem)))].join("; ");
  const words = { ...wordsToStore(parts), proposal: undefined, doubt: doubt || undefined };
  const written = await planOrAnswer(context, session, { ...said, ...words }, reply.footer, messages);
  // The entry lists the rulings that the lead had been told, so that a later one can be shown as not yet heard.
  // In talk the lead makes one change, and does not work in the rulings that the plan had yet to follow.
  const unheard = session.work?.opening.kind === "message" ? unheardRulings(session).map(({ ruling }) => ruling) : [];
  const rulings = standingRulings(session).flatMap((ruling) => (unheard.includes(ruling) ? [] : ruling.ref));
  return written.kind === "answer" ? { ...written, rulings, leaves: session.plan?.plan } : { ...written, rulings };
}

async function planOrAnswer(
  context: Context,
  session: Session,
  said: CommonFields,
  footer: SeatReply["footer"],
  messages: string[],
): Promise<Content<"draft" | "revision" | "answer">> {
  const answered = (footer?.responses ?? []).flatMap((response) => {
    const finding = byLabel(session.findings, response.finding);
    if (!finding) return [];
    const words = finding.raised.kind === "comment" ? { words: shortHash(finding.raised.body) } : {};
    return [{ finding, response: { ...response, finding: finding.ref, ...words } }];
  });
  const responses = nonEmpty(answered.map(({ response }) => response));
  // A reply that opens <plan> and has neither </plan> nor a footer was cut off.
  const text = messages.join("\n");
  const incomplete = { kind: "answer", incomplete: true, ...said } as const;
  if (!footer && /^<plan>\s*$/m.test(text) && !text.includes("</plan>")) return incomplete;
  const found = await planAfterReply(context, session, messages).catch((error): Refusal => {
    // A document that cannot be read as a plan is still the seat's words, and is kept as such.
    if (!(error instanceof BfError)) throw error;
    notify(context, error.message);
    return {};
  });
  if (found && "plan" in found) return { kind: session.plan ? "revision" : "draft", responses, ...said, ...found };
  if (found) return { ...incomplete, ...found };

  // The reply changes no text. That is a full answer if it disputes or acknowledges findings, or has none to answer. It
  // may call a finding "fixed" only if the plan has changed since.
  const standsBy = responses
    ? answered.every(({ finding, response }) => response.action !== "fixed" || isEditedSince(session, finding))
    : footer?.status === "converged" && !session.findings.some(needsAnswer);
  return session.plan && standsBy ? { kind: "answer", responses, ...said } : incomplete;
}

/** The plan as the messages leave it, or why they are refused. Undefined if they send no change. */
async function planAfterReply(
  context: Context,
  session: Session,
  messages: readonly string[],
): Promise<PlanText | Refusal | undefined> {
  if (messages.some((message) => Buffer.byteLength(message) > 2 * LIMITS.plan)) {
    throw tooLarge({ name: "The plan", limit: LIMITS.plan });
  }
  // The stored plan has its secrets masked, but the lead's edit blocks quote the text as the lead first wrote it.
  // Masking the reply too makes them match.
  const clean = messages.map((message) => withoutCredentials(context, message));
  const previous = session.plan && `${plainPlan(session.plan.body)}\n`;
  const written = writtenIn(clean, previous, (quoted) => storable(context, quoted));
  if (!written || !("text" in written)) return written;
  const remarks = written.words || undefined;
  if (previous === undefined) {
    // Throws if the draft is past a limit of the plan reader. Nobody could revise it, so the lead is asked again.
    readPlan(written.text);
    return { ...(await planFields(context, session, written.text)), remarks };
  }

  const text = withTicksAfterRevision(previous, await storablePlan(context, written.text));
  if (text === previous && !written.document) return undefined;
  const { removed, thinned, isAbridged } = comparePlans(previous, text);
  // A deletion may be an accident, so some have to be confirmed: the reply is refused with `drops`, and the lead is
  // asked whether it meant that. Sending the same deletion again confirms it.
  // - A whole document that leaves out a task or section needs confirming. One that has a note in place of the missing
  // text, such as "(the rest is unchanged)", is always refused.
  // - An edit block quotes what it deletes, so it needs confirming only if it leaves such a note.
  const drops = [...removed, ...thinned];
  const asked = new Set(refusedReply(session.work)?.drops);
  const isConfirmed = drops.every((name) => asked.has(name));
  if (written.document ? isAbridged || !isConfirmed : isAbridged && !isConfirmed) return { drops };
  const { body, amended } = await context.parts.amendedRevision(session, text);
  return { ...(await planFields(context, session, body)), remarks, amended, removed: nonEmpty(removed) };
}

/**
 * Whether the plan's text has changed since the finding was raised, or since its reviewer last upheld it: by hand, or by
 * a revision that did not answer it, such as one made in talk.
 */
function isEditedSince(session: Session, { raised, upheld, answers }: Finding): boolean {
  const { plans, entries } = session;
  const isAfter = (entry: Entry, since: Entry) => entries.indexOf(entry) > entries.indexOf(since);
  // A pull-request comment enters the log only at `bf pr pull`, which may be after the edit that it asked for. So for a
  // comment, any hand edit since the lead last wrote the plan counts.
  const handEditsSince = (raised.kind === "comment" ? lastWritten(session) : upheld) ?? raised;
  return plans.some(
    (entry, at) =>
      isAfter(entry, entry.kind === "edit" ? handEditsSince : (upheld ?? answers.at(-1)?.entry ?? raised)) &&
      !isSameText(session, entry.plan, plans[at - 1]?.plan),
  );
}
