// A session's plan file as the working tree has it, once its folder is checked out.

import { lstatSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import type { Repo } from "../git/repo.ts";
import { PLAN_FILE, sessionFolder } from "../transcript/entry.ts";

export function committedPath(name: string): string {
  return `${sessionFolder(name)}/${PLAN_FILE}`;
}

/** The plan's file in the working tree. A link in a stranger's repository could lead to any file, so none is read. */
export function checkedOutPlan({ root }: Repo, name: string): string | undefined {
  const path = join(root, committedPath(name));
  if (!lstatSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
  return readText(path, { name: committedPath(name), limit: LIMITS.plan });
}
