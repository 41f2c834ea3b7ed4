// What `bf demo` works on: a throwaway repository, scripted seats, and a scripted builder.

import { readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import type { Agent } from "../../agents/agent.ts";
import { writeAtomic } from "../../base/files.ts";
import { PLAN_FILE, sessionFolder } from "../../transcript/entry.ts";
import { type Throwaway, throwawayRepo } from "../throwaway.ts";
import { FILES, REPLIES } from "./script.ts";
import { scriptedAgent } from "./scripted-agent.ts";

export interface Demo extends Throwaway {
  agents: Map<string, Agent>;
}

/** `paceMs` slows the seats' replies to reading speed. With 0, they arrive at once. */
export async function setUpDemo(userEnv: NodeJS.ProcessEnv, paceMs: number): Promise<Demo> {
  const repo = await throwawayRepo(userEnv, { purpose: "demo", files: FILES, subject: "Export orders" });
  const agents = new Map(
    Object.entries(REPLIES).map(([name, replies]) => [name, scriptedAgent(name, replies, paceMs)]),
  );
  // The plan's checks run `node`, which is to be the one that runs bf.
  const PATH = [dirname(process.execPath), repo.env.PATH].filter(Boolean).join(delimiter);
  return { ...repo, env: { ...repo.env, PATH }, agents };
}

/** `src/export.js` once T1 of the demo's plan is done: it writes a fixed list of columns. */
const EXPORT = FILES["src/export.js"]
  .replace("\nexport", '\nconst COLUMNS = ["id", "day", "total"];\n\nexport')
  .replace(/rows\.map.*/, '[COLUMNS, ...rows.map((row) => COLUMNS.map((name) => row[name]))].join("\\n");');

/** Plays a careless builder, for `bf verify` to catch: it does T1, and ticks all three tasks. */
export function buildBadly(dir: string, session: string): void {
  const plan = join(dir, sessionFolder(session), PLAN_FILE);
  writeAtomic(join(dir, "src/export.js"), EXPORT);
  writeAtomic(plan, readFileSync(plan, "utf8").replace(/\[ \] (T[123])/g, "[x] $1"));
}
