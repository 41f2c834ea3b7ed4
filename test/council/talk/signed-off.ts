import { council } from "../../support/council.ts";

/** A session whose plan @claude wrote and @codex signed off. `tasks` are the calls since. */
export async function signedOff() {
  const room = council();
  await room.ok("ask", "Export");
  await room.ok("draft");
  room.calls.length = 0;
  return { ...room, tasks: () => room.calls.map(({ seat, task }) => `${seat}:${task}`) };
}
