// Edits of the plan in a turn that was not asked to write it. The lead's are applied, and any other seat's are a proposal.

import { BfError } from "../../base/errors.ts";
import { shortDiff } from "../../plan/changes.ts";
import { partsOf, writtenIn } from "../../plan/reply/written.ts";
import { shapeOf } from "../../plan/shape.ts";
import { plainPlan } from "../../transcript/plan-hash.ts";
import type { ReplyPart } from "../turn/messages.ts";

/** Whether a message has a block or a whole plan. In talk, a document with no tag is one only under the plan's own title. */
function changesPlan(message: string, plan: string): boolean {
  const { whole, edits } = partsOf(plainPlan(message), plan);
  const titleOf = (text: string) => shapeOf(text.split("\n")).title?.name;
  if (edits.length > 0 || whole?.isTagged) return true;
  return whole !== undefined && titleOf(plan) !== undefined && titleOf(whole.text) === titleOf(plan);
}

/** The parts without their edits, and the edits as a `proposal`: a diff, or the blocks as they came if they do not fit. */
export function splitProposal(parts: ReplyPart[], plan: string): { parts: ReplyPart[]; proposal?: string } {
  const editing = parts.filter(({ text }) => changesPlan(text, plan));
  const messages = editing.map(({ text }) => plainPlan(text));
  if (messages.length === 0) return { parts };
  const text = textAfter(messages, plan);
  const read = messages.map((message) => partsOf(message, plan));
  const asSent = read.flatMap(({ whole, edits }) => [whole?.text ?? [], edits.map(({ source }) => source)].flat());
  return {
    parts: parts.map((part) => ({ ...part, text: read[editing.indexOf(part)]?.words ?? part.text })),
    proposal: (text ? shortDiff(plan, text) : asSent.join("\n")) || undefined,
  };
}

function textAfter(messages: string[], plan: string): string | undefined {
  try {
    const written = writtenIn(messages, plan);
    return written && "text" in written ? written.text : undefined;
  } catch (error) {
    // A document that is past the limits of a plan.
    if (error instanceof BfError) return undefined;
    throw error;
  }
}
