// A session's entries: all of them for `bf log`, and those of one turn for `bf show 7`.

import { BfError, usageError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { oneLine } from "../../base/text.ts";
import type { Entry } from "../../transcript/entry.ts";
import type { Session } from "../../transcript/session.ts";
import type { Context } from "../context.ts";
import { loadCurrent } from "../load/choose.ts";
import { withKeptHandoff } from "../private-handoffs.ts";

/** `last` keeps only that many entries, from the end. */
export async function log(context: Context, { last }: { last?: number } = {}) {
  const { session, located } = await loadCurrent(context, { orCheckout: true });
  const entries = session.entries.slice(last ? -last : 0).map((entry) => withKeptHandoff(context.repo, entry));
  return { json: { session: located.name, entries }, session };
}

/** `typed` is an entry's id, or a number from `bf log`. A number gives several entries if two clones both used it. */
export function entriesOfTurn({ entries, undone, nextSeq }: Session, typed: string): Entry[] {
  const turns = turnsNamed(entries, typed);
  if (turns.length > 0) return turns;
  const hint = `${bf("log")} numbers the turns.`;
  if (turnsNamed(undone, typed).length > 0) throw new BfError("turn-undone", `Turn ${typed} was taken back.`, { hint });
  throw usageError("unknown-turn", `This session has no turn ${oneLine(typed, 70)}; its last is ${nextSeq - 1}.`, hint);
}

export function turnsNamed(entries: Entry[], typed: string): Entry[] {
  return entries.filter(({ id, seq }) => id === typed || (/^\d+$/.test(typed) && seq === Number(typed)));
}
