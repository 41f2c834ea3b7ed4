import { sessionFolder } from "../../transcript/entry.ts";
import type { Journal } from "./journal.ts";

/**
 * The latest commit on the session's branch that changed `file`, a path in its folder. `filters` are options of
 * `git log`. The log stores no commit ids, because a rebase changes them.
 */
export function commitWith({ context, name, snapshot }: Journal, file: string, ...filters: string[]): Promise<string> {
  const path = `:(top,literal)${sessionFolder(name)}/${file}`;
  const plain = ["--format=%H", "--no-show-signature", "--no-follow", "--no-renames", "--no-patch"];
  return context.repo.query(["log", "-1", ...plain, ...filters, snapshot.commit, "--", path]);
}
