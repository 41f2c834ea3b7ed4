import type { Side } from "../git/merge.ts";
import type { Context } from "../session/context.ts";
import { undo as undoThread } from "../session/undo.ts";
import type { Confirm } from "./first-push.ts";
import { previewSync, sync as syncSession } from "./sync.ts";

/** `prefer` is the side that wins where both changed the same lines of the plan. */
export async function sync(
  context: Context,
  { remote, prefer, confirm }: { remote?: string; prefer?: Side; confirm?: Confirm } = {},
) {
  const { received, mergedInto, ...rest } = await syncSession(context, remote, prefer, confirm);
  return { json: { ...rest, received: received.map(({ id }) => id), mergedInto: mergedInto ?? null } };
}

export async function syncPreview(context: Context, { remote }: { remote?: string } = {}) {
  return { json: await previewSync(context, remote) };
}

export async function undo(context: Context) {
  const undone = await undoThread(context);
  const { name, entries, plan, commit } = undone;
  const listed = entries.map(({ id, seq, kind, by }) => ({ id, turn: seq, kind, by }));
  return { json: { session: name, undone: listed, plan, before: commit }, undone };
}
