// The plan's file in a session's folder: as a commit has it, and as the working tree has it.

import { lstatSync } from "node:fs";
import { join } from "node:path";
import { BfError } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { bf } from "../../base/hints.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Snapshot } from "../../git/log.ts";
import type { Repo } from "../../git/repo.ts";
import { PLAN_FILE, sessionFolder } from "../../transcript/entry.ts";
import type { Session } from "../../transcript/session.ts";

/** For the session `export`, `.botference/sessions/export/implementation-plan.md`. */
export function committedPath(name: string): string {
  return `${sessionFolder(name)}/${PLAN_FILE}`;
}

/**
 * The plan in one commit. The file is newer than the log if somebody edited and committed it by hand, so it wins.
 * A file that was deleted or emptied does not count as an edit, and gives way to the log's latest plan.
 */
export function planTextOf(snapshot: Snapshot, session: Session): string | undefined {
  return snapshot.plan?.trim() ? snapshot.plan : session.plan?.body;
}

/** The file at `committedPath` in the working tree. A symbolic link is not read: a stranger could point it anywhere. */
export function checkedOutPlan({ root }: Repo, name: string): string | undefined {
  const path = join(root, committedPath(name));
  if (!lstatSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
  return readText(path, { name: committedPath(name), limit: LIMITS.plan });
}

export function noPlan(): BfError {
  return new BfError("no-plan", "This session has no plan yet.", { hint: `Have one written with ${bf("draft")}.` });
}
