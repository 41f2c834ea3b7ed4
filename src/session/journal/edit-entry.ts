import { BF, type Entry } from "../../transcript/entry.ts";
import type { Session } from "../../transcript/session.ts";
import type { Workspace } from "../context.ts";
import { planFields } from "./plan-files.ts";
import { stamp } from "./stamp.ts";

/** The entry that makes `text` the log's plan. One by `bf` has no author, so it is nobody's thread to undo. */
export async function editEntry(workspace: Workspace, session: Session, text: string, by: string): Promise<Entry> {
  const fields = await planFields(workspace, text, session.plan?.cites);
  const entry = await stamp(workspace, { kind: "edit", ...fields }, session.nextSeq, { by });
  return by === BF ? { ...entry, author: undefined } : entry;
}
