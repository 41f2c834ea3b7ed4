// A claim on a label is stored in an entry, so it leaves the log if git removes that entry, as by a reset or a purge.
// The clone therefore keeps every claim that it has seen, and the next entry makes the lost ones again.
// The file is named by the session's id, so it outlives a rename of the session, and the deletion of its branch.

import { join } from "node:path";
import { attempt } from "../base/errors.ts";
import { readJson, writeJson } from "../git/local.ts";
import type { Repo } from "../git/repo.ts";
import { allClaims } from "../transcript/labels.ts";
import type { Session } from "../transcript/session.ts";

/** Adds the claims of `session` to those that this clone has kept, and returns them all. A full disk does not stop it. */
export function rememberLabels({ stateDir }: Repo, { id, claims }: Session): string[] {
  // `id` is "" if the session's first entry is damaged.
  if (id === "") return allClaims(claims);
  const path = join(stateDir, "labels", `${id}.json`);
  const kept = attempt(() => readJson<string[]>(path)?.filter((claim) => typeof claim === "string")) ?? [];
  const shown = [...new Set([...kept, ...allClaims(claims)])];
  if (shown.length > kept.length) attempt(() => writeJson(path, shown));
  return shown;
}
