import { sessionFolder } from "../transcript/entry.ts";
import type { Journal } from "./journal/journal.ts";

/** The latest commit on the branch that changed a file of the session. It is looked up anew, as a rebase moves it. */
export function commitWith({ context, name, snapshot }: Journal, file: string, ...filters: string[]): Promise<string> {
  const path = `:(top,literal)${sessionFolder(name)}/${file}`;
  const plain = ["--format=%H", "--no-show-signature", "--no-follow", "--no-renames", "--no-patch"];
  return context.repo.query(["log", "-1", ...plain, ...filters, snapshot.commit, "--", path]);
}
