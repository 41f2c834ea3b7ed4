// A reviewer has not seen the conversation, so "Per D4" means nothing on a forge. This spells such labels out.

import { MENTION, recordNamed, recordText, wasGivenOut } from "../transcript/mentions.ts";
import type { Session } from "../transcript/session.ts";
import { outgoingLine } from "./outgoing.ts";

const MOST_LABELS = 30;
const KINDS: Record<string, string> = {
  F: "a finding",
  R: "the author's ruling",
  D: "a decision",
  Q: "a question",
  P: "from an earlier plan",
};

/** A Markdown list of the labels in `text`, and of those in their own words, with what each stands for. It may be empty. */
export function labelsSpeltOut(session: Session, text: string): string {
  const labels = new Set(text.match(MENTION));
  const lines: string[] = [];
  for (const label of labels) {
    if (lines.length === MOST_LABELS) break;
    const item = recordNamed(session, label);
    if (!item) {
      if (wasGivenOut(session, label)) lines.push(`- ${label} no longer names anything on the record.`);
      continue;
    }
    const words = outgoingLine(recordText(item), 200);
    const kind = "raised" in item && item.raised.kind === "comment" ? "a reviewer's comment" : KINDS[label.charAt(0)];
    lines.push(`- ${label} is ${kind}: ${words}`);
    for (const inner of words.match(MENTION) ?? []) labels.add(inner);
  }
  return lines.join("\n");
}
