import { BF, type Entry } from "../../transcript/entry.ts";
import type { Session } from "../../transcript/session.ts";
import type { Context } from "../context.ts";
import { planFields } from "./plan-files.ts";
import { stamp } from "./stamp.ts";

/** The entry that makes `text` the log's plan. One by `bf` has no author, so it is nobody's thread to undo. */
export async function editEntry(context: Context, session: Session, text: string, by: string): Promise<Entry> {
  const fields = await planFields(context, text, session.plan?.cites);
  const entry = await stamp(context, { kind: "edit", ...fields }, session.nextSeq, { by });
  return by === BF ? { ...entry, author: undefined } : entry;
}
