import { listOf, mentions } from "../../base/text.ts";
import { type AmendmentEntry, changesInWords, isAmendment, planBefore, revisionFor } from "../amendments.ts";
import { speakerOf } from "../describe.ts";
import type { Session } from "../session.ts";
import { signedOffBy } from "../standing.ts";
import { inline, section, turnLink } from "./markdown.ts";

/** Empty for a plan that has had none. */
export function amendmentsSection(session: Session): string {
  const items = session.entries.filter(isAmendment).map((amendment) => itemFor(session, amendment));
  return items.length > 0 ? section("Amendments", items, "") : "";
}

function itemFor(session: Session, amendment: AmendmentEntry): string {
  const head = `- ${inline(amendment.body)} (${inline(speakerOf(amendment))}, ${turnLink(amendment)})`;
  const revision = revisionFor(session, amendment);
  if (!revision) return `${head}\n  - The plan was not changed.`;
  const { kept, ...changes } = revision.amended ?? {};
  const before = planBefore(session, amendment)?.plan;
  const signed = signedOffBy(session, before);
  const asTheyAre = kept?.length === 1 ? "as it is" : "as they are";
  const approval =
    signed.length > 0 ? `, and approved ${asTheyAre}: ${mentions(signed)} signed off text ${before}` : "";
  const checked = signedOffBy(session, revision.plan);
  const lines = [
    ...changesInWords(changes).map(inline),
    kept && inline(`${listOf(kept)} ${kept.length === 1 ? "is" : "are"} unchanged${approval}.`),
    `Written by @${revision.by} (${turnLink(revision)}). ${checked.length > 0 ? mentions(checked) : "Nobody"} signed off the change.`,
  ];
  return [head, ...lines.filter(Boolean)].join("\n  - ");
}
