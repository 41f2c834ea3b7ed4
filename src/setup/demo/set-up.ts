import { delimiter, dirname } from "node:path";
import type { Agent } from "../../agents/agent.ts";
import { scriptedAgent } from "../../agents/scripted.ts";
import { type Throwaway, throwawayRepo } from "../throwaway.ts";
import { FILES, REPLIES } from "./script.ts";

export interface Demo extends Throwaway {
  agents: Map<string, Agent>;
}

/** A throwaway repository and scripted seats. */
export async function setUpDemo(userEnv: NodeJS.ProcessEnv, paceMs: number): Promise<Demo> {
  const repo = await throwawayRepo(userEnv, { purpose: "demo", files: FILES, subject: "Export orders" });
  const agents = new Map(
    Object.entries(REPLIES).map(([name, replies]) => [name, scriptedAgent(name, replies, paceMs)]),
  );
  // The plan's checks run `node`, which is to be the one that runs bf.
  const PATH = [dirname(process.execPath), repo.env.PATH].filter(Boolean).join(delimiter);
  return { ...repo, env: { ...repo.env, PATH }, agents };
}
