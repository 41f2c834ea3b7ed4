// From the lead's reply to the entry that records its draft, revision or answer.
import { BfError } from "../../base/errors.ts";
import { tooLarge } from "../../base/files.ts";
import { LIMITS } from "../../base/limits.ts";
import { planFields } from "../../session/journal/plan-files.ts";
import { notify, type Workspace } from "../../session/workspace.ts";
import type { Content } from "../../transcript/entry.ts";
import type { Footer } from "../../transcript/footer.ts";
import type { Session } from "../../transcript/session.ts";
import { byLabel, needsAnswer } from "../../transcript/standing.ts";

export async function readWriting(
  workspace: Workspace,
  session: Session,
  said: Omit<Content<"outcome">, "kind">,
  footer: Footer | undefined,
): Promise<Content> {
  const answered = (footer?.responses ?? []).flatMap((response) => {
    const finding = byLabel(session.findings, response.finding);
    return finding ? [{ ...response, finding: finding.ref }] : [];
  });
  const responses = answered.length > 0 ? answered : undefined;
  const fields = await planIn(workspace, said.body, session.plan?.body);
  if (fields) return { kind: session.plan ? "revision" : "draft", responses, ...said, ...fields };

  // The lead may stand by the plan as it is, but it cannot have fixed anything without sending the text.
  const standsBy = responses
    ? responses.every(({ action }) => action !== "fixed")
    : footer?.status === "converged" && !session.findings.some(needsAnswer);
  if (session.plan && standsBy) return { kind: "answer", responses, ...said };
  return { kind: "answer", incomplete: true, ...said };
}

async function planIn(workspace: Workspace, body: string, previous: string | undefined) {
  const { extractPlan } = await import("../../plan/extract.ts");
  try {
    const text = extractPlan(body, previous);
    if (text === undefined) return undefined;
    if (Buffer.byteLength(text) > LIMITS.plan) throw tooLarge({ name: "The plan", limit: LIMITS.plan });
    return await planFields(workspace, text);
  } catch (error) {
    // A document that cannot be read as a plan is still the seat's words, and is kept as such.
    if (!(error instanceof BfError)) throw error;
    notify(workspace, error.message);
    return undefined;
  }
}
