// From a seat's reply to the entry that records it.

import type { Message } from "../../agents/agent.ts";
import { type Context, notify } from "../../session/context.ts";
import type { Assignment } from "../../session/step.ts";
import { type Content, USER, type Usage } from "../../transcript/entry.ts";
import { hasTrait } from "../../transcript/kinds.ts";
import { readProse } from "../../transcript/prose.ts";
import { agentMark } from "../../transcript/seating.ts";
import type { Session } from "../../transcript/session.ts";
import { standingRulings } from "../../transcript/standing.ts";
import { namesOf } from "../seats.ts";
import { raisesFindings, readMessages } from "./messages.ts";
import { readRecord } from "./recording.ts";
import { readReview } from "./reviewing.ts";
import { readWriting } from "./writing.ts";

/** `session` is the one that the prompt was made from, so that labels mean what the seat was told. */
export async function readReply(
  context: Context,
  session: Session,
  { seat, task }: Omit<Assignment, "hidden">,
  reply: { messages?: Message[]; text?: string; usage?: Usage },
): Promise<Content> {
  const read = readMessages(reply.messages ?? [{ text: reply.text ?? "" }], task.kind);
  const { parts, body, faults } = read;
  const isReview = raisesFindings(task.kind);
  // Only a review is asked for its footer again. In any other turn, a footer that is in doubt agrees to nothing.
  const fault = isReview ? undefined : faults.find(({ words, slight }) => words && !slight);
  if (fault) notify(context, `The reply of @${seat} was read only in part: ${fault.problem}. The log has its words.`);
  const footer =
    fault && read.footer?.status === "converged" ? { ...read.footer, status: "continuing" as const } : read.footer;
  const seats = namesOf(session.seats);
  const isTalk = task.kind !== "write" && !isReview;
  const { next, writer } = footer ?? (isTalk ? readProse(body, seats, seat) : {});
  const said = {
    status: footer?.status,
    next: next === "all" ? seats.find((name) => name !== seat) : [...seats, USER].find((name) => name === next),
    writer: seats.find((name) => name === writer),
    summary: footer?.summary,
    ...readRecord(context, session, seat, footer),
    usage: reply.usage,
    agent: agentMark(session, seat),
    body,
  };

  switch (task.kind) {
    case "answer":
    case "debate":
      return { kind: "reply", tokens: visibleTokens(body), ...said };
    case "caucus":
      return { kind: "reply", round: task.round, tokens: visibleTokens(body), ...said };
    case "outcome":
    case "verdict":
      return { kind: task.kind, ...said };
    case "write": {
      const written = await readWriting(context, session, said, footer, parts);
      const rulings = standingRulings(session).map(({ ref }) => ref);
      if (written.kind === "answer") return { ...written, rulings, leaves: session.plan?.plan };
      return hasTrait(written, "writesPlan") ? { ...written, rulings } : written;
    }
    case "inspect": {
      const verdict = await context.parts.readInspection(session, task, read);
      if (verdict.doubt) {
        const outcome = task.first ? "What is in doubt does not count as done." : "Asking again.";
        notify(context, `The verdict of @${seat} is unclear: ${verdict.doubt}. ${outcome}`);
      }
      // Only the planning seats vote and decide.
      const { status, summary, usage, agent } = said;
      return { kind: "inspection", status, summary, usage, agent, body, ...verdict };
    }
    case "review":
    case "footer": {
      const first = task.kind === "footer" ? task.review : undefined;
      const cold = task.kind === "footer" ? first?.cold : task.cold;
      const verdict = readReview(session, { seat, cold, first }, read);
      if (verdict.doubt) {
        const outcome = first ? "It is no sign-off, and the log has its words." : "Asking for its footer again.";
        notify(context, `The review by @${seat} is unclear: ${verdict.doubt}. ${outcome}`);
      }
      const plan = first?.plan ?? session.plan?.plan ?? "";
      return { kind: "review", plan, cold: cold || undefined, amends: first?.id, ...said, ...verdict };
    }
  }
}

/** An estimate at four bytes a token: the CLIs' own counts include reasoning and tool calls. */
function visibleTokens(body: string): number {
  return Math.ceil(Buffer.byteLength(body) / 4);
}
