// What was typed in the room before. It stays on this machine, with credentials masked as they are in the log.

import { join } from "node:path";
import { attempt } from "../base/errors.ts";
import { escapeControls } from "../base/text.ts";
import { readJson, writeJson } from "../git/local.ts";
import type { Repo } from "../git/repo.ts";
import type { Context } from "../session/context.ts";
import { maskText } from "../transcript/secrets/mask.ts";

const MAX_LINES = 200;
const MAX_LENGTH = 20_000;

const pathIn = (repo: Repo) => join(repo.stateDir, "room-history.json");

/** Oldest first. The room works without a history, so a file that cannot be read is an empty one. */
export function readRoomHistory({ repo }: Context): string[] {
  const stored = attempt(() => readJson<unknown>(pathIn(repo)));
  return Array.isArray(stored) ? stored.filter((line) => typeof line === "string").map(escapeControls) : [];
}

export async function rememberLine(context: Context, line: string): Promise<void> {
  if (line.trim() === "" || line.length > MAX_LENGTH) return;
  const { text } = maskText(line);
  writeJson(pathIn(context.repo), [...readRoomHistory(context).filter((old) => old !== text), text].slice(-MAX_LINES));
}
