// From a reviewer's reply to the entry that records it. Doubt is never a sign-off: the seat is asked once.
import { nonEmpty } from "../../base/lists.ts";
import type { Content, Entry } from "../../transcript/entry.ts";
import { type Fault, type Footer, WORDS_FOLLOW } from "../../transcript/footer.ts";
import type { Finding, Session } from "../../transcript/session.ts";
import { isInCareOf, isSignOff, openFindings } from "../../transcript/standing.ts";
import type { SeatReply } from "./messages.ts";

type ReviewReading = Pick<Content<"review">, "status" | "findings" | "accept" | "doubt">;

/** `first` is the review whose footer the seat was asked for again. */
export function readReview(
  session: Session,
  { seat, cold, first }: { seat: string; cold: boolean | undefined; first: Entry<"review"> | undefined },
  { footer, faults }: SeatReply,
): ReviewReading {
  const doubts = doubtsAbout(footer, first ? faults.filter((fault) => fault !== WORDS_FOLLOW) : faults);
  const doubt = [...new Set(doubts.map(({ problem }) => problem))].join("; ") || undefined;
  const damaged = doubts.some((fault) => fault.damaged);
  // With no status, the review is asked for its footer again. What it plainly raised stands meanwhile.
  if (!footer || (doubt && !first))
    return { status: undefined, doubt, findings: damaged ? undefined : footer?.findings };

  const standing = first?.findings ?? [];
  const findings = [...(footer.findings ?? []), ...faults.flatMap(({ finding }) => finding ?? [])].filter(
    ({ title }) => !standing.some((finding) => finding.title === title),
  );
  const signs = !doubt && isSignOff({ status: footer.status, findings: [...standing, ...findings] });
  const status = first && footer.status === "converged" && !signs ? "continuing" : footer.status;
  const accept = closedBy(session, seat, cold, signs, doubt ? [] : footer.accept)
    // A footer is asked for without the findings, so the seat may never have seen those that it has inherited since.
    .filter(({ raised }) => !first || raised.by === seat || raised.thread !== first.thread)
    .map(({ ref }) => ref);
  return {
    status,
    doubt,
    findings: nonEmpty(findings),
    accept: nonEmpty(accept),
  };
}

function doubtsAbout(footer: Footer | undefined, faults: Fault[]): Fault[] {
  if (!footer) return faults.length > 0 ? faults : [{ problem: "it does not end with a footer" }];
  return isSignOff(footer) ? faults : faults.filter(({ slight }) => !slight);
}

/**
 * The findings in the seat's care that its review closes: those it accepts, or with a sign-off all. The entry lists them, so
 * that it never closes one that another clone raised meanwhile.
 */
function closedBy(
  session: Session,
  seat: string,
  cold: boolean | undefined,
  signs: boolean,
  accept: string[] = [],
): Finding[] {
  return openFindings(session).filter((finding) => {
    const { raised, label, state } = finding;
    if (raised.kind !== "review" || !isInCareOf(session, finding, seat)) return false;
    // A cold review is shown no findings, so it can only stand in for an earlier cold look at a plan since mended.
    if (cold) return signs && raised.cold && state === "answered";
    return signs || accept.includes(label);
  });
}
