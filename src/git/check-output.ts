// What a check printed when it failed, with the work or without. It may hold a password that no mask recognises, so the
// entry is committed without it. It stays on this clone, in `.git/botference/output/<id of the evidence entry>.json`.

import { join } from "node:path";
import type { Entry } from "../transcript/entry.ts";
import { readJson, writeJson } from "./local.ts";
import type { Repo } from "./repo.ts";

function pathOf({ stateDir }: Repo, { id }: Pick<Entry, "id">): string {
  return join(stateDir, "output", `${id}.json`);
}

export function hasCheckOutput(entry: Entry): entry is Entry<"evidence"> {
  return entry.kind === "evidence" && entry.commands.some(({ tail }) => tail !== undefined);
}

/** Saves each command's `tail` on this clone, and returns the entry as it may be committed. */
export function withoutCheckOutput(repo: Repo, entry: Entry): Entry {
  if (!hasCheckOutput(entry)) return entry;
  const tails = entry.commands.map(({ tail }) => tail);
  writeJson(pathOf(repo, entry), tails, true);
  return { ...entry, commands: entry.commands.map(({ tail: _, ...run }) => run) };
}

/** The entry with each command's `tail`, if the check ran on this clone. It is for showing, never for committing. */
export function withCheckOutput<T extends Pick<Entry<"evidence">, "id" | "commands">>(repo: Repo, entry: T): T {
  const tails = readJson<(string | null)[]>(pathOf(repo, entry));
  if (!tails) return entry;
  return { ...entry, commands: entry.commands.map((run, index) => ({ ...run, tail: tails[index] ?? undefined })) };
}
