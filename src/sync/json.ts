import type { Door } from "../door/door.ts";
import type { Side } from "../git/merge.ts";
import { undo as undoThread } from "../session/undo.ts";
import type { Confirm } from "./first-push.ts";
import { previewSync, sync as syncSession } from "./sync.ts";

/** `prefer` is the side that wins where both changed the same lines of the plan. */
export async function sync(
  door: Door,
  { remote, prefer, confirm }: { remote?: string; prefer?: Side; confirm?: Confirm } = {},
) {
  const { received, mergedInto, ...rest } = await syncSession(await door.workspace(), remote, prefer, confirm);
  return { json: { ...rest, received: received.map(({ id }) => id), mergedInto: mergedInto ?? null } };
}

export async function syncPreview(door: Door, { remote }: { remote?: string } = {}) {
  return { json: await previewSync(await door.workspace(), remote) };
}

export async function undo(door: Door) {
  const undone = await undoThread(await door.workspace());
  const { name, entries, plan, commit } = undone;
  const listed = entries.map(({ id, seq, kind, by }) => ({ id, turn: seq, kind, by }));
  return { json: { session: name, undone: listed, plan, before: commit }, undone };
}
