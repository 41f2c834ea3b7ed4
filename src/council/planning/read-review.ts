// Makes a log entry of a reviewer's reply. An unclear review is never a sign-off: its seat is asked once for the footer
// alone.

import { nonEmpty } from "../../base/lists.ts";
import { type Context, notify } from "../../session/context.ts";
import type { TaskOfKind } from "../../session/step.ts";
import type { Content, Entry, RaisedFinding } from "../../transcript/entry.ts";
import { type Fault, type Footer, WORDS_FOLLOW } from "../../transcript/footer.ts";
import type { Finding, Session } from "../../transcript/session.ts";
import { isInCareOf, isSignOff, openFindings } from "../../transcript/standing.ts";
import type { CommonFields, SeatReply } from "../turn/messages.ts";

type ReviewReading = Pick<Content<"review">, "status" | "findings" | "accept" | "doubt" | "unrated">;

/** If the review is unclear, this also tells the user. */
export function reviewEntry(
  context: Context,
  session: Session,
  { seat, task }: { seat: string; task: TaskOfKind<"review" | "footer"> },
  said: CommonFields,
  reply: SeatReply,
): Content<"review"> {
  const first = task.kind === "footer" ? task.review : undefined;
  const cold = task.kind === "footer" ? first?.cold : task.cold;
  const verdict = readReview(session, { seat, cold, first }, reply);
  if (verdict.doubt) {
    const outcome = first ? "It is no sign-off, and the log has its words." : "Asking for its footer again.";
    notify(context, `The review by @${seat} is unclear: ${verdict.doubt}. ${outcome}`);
  }
  const plan = first?.plan ?? session.plan?.plan ?? "";
  return { kind: "review", plan, cold: cold || undefined, amends: first?.id, ...said, ...verdict };
}

/** The verdict of a review. `first` is set when this reply is the footer that was asked for after that review. */
export function readReview(
  session: Session,
  { seat, cold, first }: { seat: string; cold: boolean | undefined; first: Entry<"review"> | undefined },
  { footer, faults }: SeatReply,
): ReviewReading {
  const doubts = doubtsAbout(footer, first ? faults.filter((fault) => fault !== WORDS_FOLLOW) : faults);
  const doubt = [...new Set(doubts.map(({ problem }) => problem))].join("; ") || undefined;
  const damaged = doubts.some((fault) => fault.damaged);
  const unrated = faults.flatMap(({ finding }) => finding ?? []);
  // An entry with no status makes `nextStep` ask for the footer again. Findings that could be read count meanwhile.
  if (!first && (!footer || doubt)) {
    // Beside "converged", an unrated item may only say that there are no findings. Otherwise it is an objection.
    const objections = footer?.status === "converged" ? undefined : nonEmpty(unrated);
    return { status: undefined, doubt, findings: damaged ? undefined : footer?.findings, unrated: objections };
  }

  // What is still unrated after a second request counts as major.
  const standing = first?.findings ?? [];
  const isNew = (known: RaisedFinding[]) => (finding: RaisedFinding) =>
    !known.some(({ title }) => title === finding.title);
  const raised = [...(footer?.findings ?? []), ...unrated];
  const findings = [...raised, ...(first?.unrated ?? []).filter(isNew(raised))].filter(isNew(standing));
  if (!footer) return { status: undefined, doubt, findings: nonEmpty(findings) };
  const signs = !doubt && isSignOff({ status: footer.status, findings: [...standing, ...findings] });
  const status = first && footer.status === "converged" && !signs ? "continuing" : footer.status;
  const accept = findingsClosed(session, seat, cold, signs, doubt ? [] : footer.accept)
    // The prompt that asks for a footer alone lists no findings. So that footer must not close a finding that another
    // seat raised in the same thread and this seat has inherited since: it may never have seen it.
    .filter(({ raised }) => !first || raised.by === seat || raised.thread !== first.thread)
    .map(({ ref }) => ref);
  return { status, doubt, findings: nonEmpty(findings), accept: nonEmpty(accept) };
}

/** The faults that make a review unclear. A `slight` fault counts only against a sign-off. */
function doubtsAbout(footer: Footer | undefined, faults: Fault[]): Fault[] {
  if (!footer)
    return faults.length > 0 ? faults : [{ problem: 'it does not end with a footer that has a valid "status"' }];
  return isSignOff(footer) ? faults : faults.filter(({ slight }) => !slight);
}

/**
 * The findings that this review closes, of those that `seat` raised or inherited: the labels in `accept`, or all of
 * them if it `signs` the plan off. The entry lists each one, so that after a sync it does not also close a finding that
 * was raised on another clone meanwhile.
 */
function findingsClosed(
  session: Session,
  seat: string,
  cold: boolean | undefined,
  signs: boolean,
  accept: string[] = [],
): Finding[] {
  return openFindings(session).filter((finding) => {
    const { raised, label, state } = finding;
    if (raised.kind !== "review" || !isInCareOf(session, finding, seat)) return false;
    // A cold review is shown no findings. Its sign-off closes only those of an earlier cold review that the lead has
    // answered.
    if (cold) return signs && raised.cold && state === "answered";
    return signs || accept.includes(label);
  });
}
