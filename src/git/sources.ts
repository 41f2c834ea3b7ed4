// Remembers which session an outside plan went into, so that a second `bf review PLAN.md` goes on in the same one.
// The key is a path or a chat's id. Those mean nothing to a teammate, so this stays on the clone.
import { join } from "node:path";
import { shortHash } from "../base/ids.ts";
import { isSessionName } from "./branch-names.ts";
import { readJson, writeJson } from "./local.ts";
import type { Repo } from "./repo.ts";

interface Source {
  /** The session's name, and its id, since a name can be used again. */
  name: string;
  session: string;
  /** The text as it was last brought in, and the entry that then held the plan. A new session has neither yet. */
  text?: string;
  entry?: string;
}

function pathOf({ stateDir }: Repo, key: string): string {
  return join(stateDir, "sources", `${shortHash(key)}.json`);
}

export function readSource(repo: Repo, key: string): Source | undefined {
  const source = readJson<Source>(pathOf(repo, key));
  return typeof source?.name === "string" && isSessionName(source.name) ? source : undefined;
}

export function writeSource(repo: Repo, key: string, source: Source): void {
  writeJson(pathOf(repo, key), source, true);
}
