// A summary of one of the user's own chats may hold anything that they said there. So in a session that began with
// `bf adopt`, the seats' summaries stay on this clone, in <common git folder>/botference/handoffs/<id of the entry>.json,
// and each `handoff` entry is committed with a note in their place.

import { join } from "node:path";
import { readJson, writeJson } from "../git/local.ts";
import type { Repo } from "../git/repo.ts";
import type { Entry } from "../transcript/entry.ts";
import type { Session } from "../transcript/session.ts";

export const KEPT_NOTE = "[This handoff sums up a personal chat, so it stays on the clone that wrote it.]";

function pathOf({ stateDir }: Repo, id: string): string {
  return join(stateDir, "handoffs", `${id}.json`);
}

export function beganWithAdoption({ entries }: Session): boolean {
  return entries.some((entry) => entry.kind === "handoff" && entry.reason === "adopt");
}

export function keepHandoff(repo: Repo, id: string, text: string): void {
  writeJson(pathOf(repo, id), text, true);
}

/** The entry with its own words, if it is a handoff that this clone has kept. It is for showing, never for committing. */
export function withKeptHandoff(repo: Repo, entry: Entry): Entry {
  const body = entry.kind === "handoff" && readJson<string>(pathOf(repo, entry.id));
  return body ? { ...entry, body } : entry;
}

/** The session for a prompt. A handoff that is only the note is left out, since it would stand in for earlier turns. */
export function withKeptHandoffs(repo: Repo, session: Session): Session {
  if (!beganWithAdoption(session)) return session;
  const entries = session.entries.map((entry) => withKeptHandoff(repo, entry));
  return { ...session, entries: entries.filter(({ kind, body }) => kind !== "handoff" || body !== KEPT_NOTE) };
}
