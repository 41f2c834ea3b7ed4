// The demo's second half: what a builder leaves behind, and what is then found wrong with the plan.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { writeAtomic } from "../../base/files.ts";
import { PLAN_FILE, sessionFolder } from "../../transcript/entry.ts";
import { FILES } from "./script.ts";

const EXPORT = FILES["src/export.js"]
  .replace("\nexport", '\nconst COLUMNS = ["id", "day", "total"];\n\nexport')
  .replace(/rows\.map.*/, '[COLUMNS, ...rows.map((row) => COLUMNS.map((name) => row[name]))].join("\\n");');

/** Builds T1, and ticks T2 as well. */
export function buildBadly(dir: string, session: string): void {
  const plan = join(dir, sessionFolder(session), PLAN_FILE);
  writeAtomic(join(dir, "src/export.js"), EXPORT);
  writeAtomic(plan, readFileSync(plan, "utf8").replace(/\[ \] (T[12])/g, "[x] $1"));
}
