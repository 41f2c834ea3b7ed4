// From the lead's reply to the entry that records its draft, revision or answer.

import { BfError } from "../../base/errors.ts";
import { tooLarge } from "../../base/files.ts";
import { shortHash } from "../../base/ids.ts";
import { LIMITS } from "../../base/limits.ts";
import { nonEmpty } from "../../base/lists.ts";
import { type Context, notify } from "../../session/context.ts";
import { planFields } from "../../session/journal/plan-files.ts";
import { storable } from "../../session/journal/stamp.ts";
import { amendmentAtHand, isAmendment, planBefore } from "../../transcript/amendments.ts";
import type { Content } from "../../transcript/entry.ts";
import type { Footer } from "../../transcript/footer.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import { isSameText, plainPlan } from "../../transcript/plan-hash.ts";
import type { Finding, Session } from "../../transcript/session.ts";
import { byLabel, needsAnswer } from "../../transcript/standing.ts";

type PlanText = Pick<Content<"revision">, "body" | "plan" | "cites" | "problems" | "remarks" | "removed" | "amended">;
type Refusal = Pick<Content<"answer">, "misses" | "drops">;

/** `messages` are those of the turn, in order and without their footers. */
export async function readWriting(
  context: Context,
  session: Session,
  said: Omit<Content<"outcome">, "kind">,
  footer: Footer | undefined,
  messages: readonly string[],
): Promise<Content> {
  const answered = (footer?.responses ?? []).flatMap((response) => {
    const finding = byLabel(session.findings, response.finding);
    if (!finding) return [];
    const words = finding.raised.kind === "comment" ? { words: shortHash(finding.raised.body) } : {};
    return [{ finding, response: { ...response, finding: finding.ref, ...words } }];
  });
  const responses = answered.length > 0 ? answered.map(({ response }) => response) : undefined;
  // With neither its closing tag nor a footer, a document was cut off.
  const text = messages.join("\n");
  if (!footer && /^<plan>\s*$/m.test(text) && !text.includes("</plan>"))
    return { kind: "answer", incomplete: true, ...said };
  const found = await planIn(context, session, messages).catch((error): Refusal => {
    // A document that cannot be read as a plan is still the seat's words, and is kept as such.
    if (!(error instanceof BfError)) throw error;
    notify(context, error.message);
    return {};
  });
  if (found && "plan" in found) return { kind: session.plan ? "revision" : "draft", responses, ...said, ...found };
  if (found) return { kind: "answer", incomplete: true, ...said, ...found };

  // The lead may stand by the plan as it is, but nothing is fixed unless somebody has changed the text.
  const standsBy = responses
    ? answered.every(({ finding, response }) => response.action !== "fixed" || isEditedSince(session, finding))
    : footer?.status === "converged" && !session.findings.some(needsAnswer);
  if (session.plan && standsBy) return { kind: "answer", responses, ...said };
  return { kind: "answer", incomplete: true, ...said };
}

/** The plan as the messages leave it, or why they are refused. Undefined if they send no change. */
async function planIn(
  context: Context,
  session: Session,
  messages: readonly string[],
): Promise<PlanText | Refusal | undefined> {
  const [{ writtenIn }, { comparePlans, withTicksOf }, { readPlan }] = await Promise.all([
    import("../../plan/written.ts"),
    import("../../plan/compare.ts"),
    import("../../plan/read.ts"),
  ]);
  if (messages.some((message) => Buffer.byteLength(message) > 2 * LIMITS.plan)) {
    throw tooLarge({ name: "The plan", limit: LIMITS.plan });
  }
  // The stored plan is masked, and the lead quotes it as it wrote it.
  const clean = messages.map((message) => storable(context, message));
  const previous = session.plan && `${plainPlan(session.plan.body)}\n`;
  const written = writtenIn(clean, previous);
  if (!written || "misses" in written) return written;
  const remarks = written.words || undefined;
  if (previous === undefined) {
    // A person's plan is kept even past a limit. A seat is asked again, since nobody could revise it.
    readPlan(written.text);
    return { ...(await planFields(context, written.text)), remarks };
  }

  const text = withTicksOf(previous, written.text);
  if (text === previous && !written.document) return undefined;
  const { removed, thinned, isAbridged } = comparePlans(previous, text);
  // A block quotes what it deletes. A document deletes by silence, so the lead has to send it twice. So it
  // does with blocks that leave a note in place of what they delete, which may mean "the rest is unchanged".
  const drops = [...removed, ...thinned];
  const last = session.work?.turns.at(-1);
  const asked = (last?.kind === "answer" && last.drops) || [];
  const isConfirmed = drops.every((name) => asked.includes(name));
  if (written.document ? isAbridged || !isConfirmed : isAbridged && !isConfirmed) return { drops };
  const { body, amended } = await asAmendment(session, previous, text);
  return {
    ...(await planFields(context, body)),
    remarks,
    amended,
    removed: nonEmpty(removed),
  };
}

/** From a plan's first amendment on, a tick outlives only a change that leaves its task, and all under it, alone. */
async function asAmendment(
  session: Session,
  previous: string,
  text: string,
): Promise<Pick<PlanText, "body" | "amended">> {
  if (!session.entries.some(isAmendment)) return { body: text };
  const { taskChanges, withKeptTicks } = await import("../../plan/amended.ts");
  const amendment = amendmentAtHand(session);
  const before = (amendment && planBefore(session, amendment)?.body) ?? previous;
  return { body: withKeptTicks(before, text), amended: amendment && taskChanges(before, text) };
}

/** Whether a person has changed the plan's words since the finding was last pressed. */
function isEditedSince(session: Session, { raised, upheld }: Finding): boolean {
  const { plans, entries } = session;
  // A comment reaches the log when it is pulled, which may be after the edit that it led to.
  const since = raised.kind === "comment" ? plans.findLast((entry) => hasTrait(entry, "writesPlan")) : upheld;
  const later = entries.slice(entries.indexOf(since ?? raised) + 1);
  return plans.some(
    (entry, at) =>
      entry.kind === "edit" && later.includes(entry) && !isSameText(session, entry.plan, plans[at - 1]?.plan),
  );
}
