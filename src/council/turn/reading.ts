// From a seat's reply to the entry that records it.
import type { Message } from "../../agents/agent.ts";
import type { Workspace } from "../../session/workspace.ts";
import { type Content, USER, type Usage } from "../../transcript/entry.ts";
import type { Footer } from "../../transcript/footer.ts";
import { readProse } from "../../transcript/prose.ts";
import type { Finding, Session } from "../../transcript/session.ts";
import { isSignOff, openFindings } from "../../transcript/standing.ts";
import type { Assignment } from "../floor/step.ts";
import { namesOf } from "../seats.ts";
import { readMessages } from "./messages.ts";
import { readWriting } from "./writing.ts";

/** `session` is the one that the prompt was made from, so that labels mean what the seat was told. */
export async function readReply(
  workspace: Workspace,
  session: Session,
  { seat, task }: Omit<Assignment, "hidden">,
  reply: { messages?: Message[]; text?: string; usage?: Usage },
): Promise<Content> {
  const { parts, body, footer } = readMessages(reply.messages ?? [{ text: reply.text ?? "" }]);
  const seats = namesOf(session.seats);
  const isTalk = task.kind !== "write" && task.kind !== "review" && task.kind !== "footer";
  const { next, writer } = footer ?? (isTalk ? readProse(body, seats, seat) : {});
  const said = {
    status: footer?.status,
    next: next === "all" ? seats.find((name) => name !== seat) : [...seats, USER].find((name) => name === next),
    writer: seats.find((name) => name === writer),
    summary: footer?.summary,
    decisions: footer?.decisions,
    questions: footer?.questions,
    usage: reply.usage,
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
    case "write":
      return readWriting(workspace, session, said, footer, parts);
    case "review":
    case "footer": {
      const first = task.kind === "footer" ? task.review : undefined;
      const cold = task.kind === "footer" ? first?.cold : task.cold;
      const accept = closedBy(footer, seat, cold, session).map(({ ref }) => ref);
      return {
        kind: "review",
        plan: first?.plan ?? session.plan?.plan ?? "",
        cold: cold || undefined,
        amends: first?.id,
        findings: footer?.findings,
        accept: accept.length > 0 ? accept : undefined,
        ...said,
      };
    }
  }
}

/**
 * The seat's own findings that its review closes: those it accepts, or with a sign-off all. The entry lists them, so
 * that it never closes one that another clone raised meanwhile.
 */
function closedBy(footer: Footer | undefined, seat: string, cold: boolean | undefined, session: Session): Finding[] {
  if (!footer) return [];
  return openFindings(session).filter(({ raised, label, state }) => {
    if (raised.kind !== "review" || raised.by !== seat) return false;
    // A cold review is shown no findings, so it can only stand in for an earlier cold look at a plan since mended.
    if (cold) return isSignOff(footer) && raised.cold && state === "answered";
    return isSignOff(footer) || footer.accept?.includes(label);
  });
}

/** An estimate at four bytes a token: the CLIs' own counts include reasoning and tool calls. */
function visibleTokens(body: string): number {
  return Math.ceil(Buffer.byteLength(body) / 4);
}
