import { BfError } from "../base/errors.ts";
import type { Finding, Session } from "../transcript/session.ts";
import { annotate, openJournal } from "./journal/open.ts";
import { labelled } from "./labels.ts";
import type { Workspace } from "./workspace.ts";

export async function waive(
  workspace: Workspace,
  typed: string,
  reason: string,
): Promise<{ name: string; session: Session; finding: Finding }> {
  const journal = await openJournal(workspace);
  await annotate(journal, ({ findings }) => {
    const { label, ref, state } = labelled("finding", findings, typed);
    if (state === "closed" || state === "waived") {
      throw new BfError("finding-settled", `${label} is already ${state}.`, {
        hint: "`bf findings --open` lists those that still stand. Nothing was changed.",
      });
    }
    return { kind: "waiver", finding: ref, body: reason };
  });
  const { name, session } = journal;
  return { name, session, finding: labelled("finding", session.findings, typed) };
}
