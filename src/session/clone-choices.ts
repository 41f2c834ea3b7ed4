// What the user has chosen, and has been told, on this clone. None of it is committed, so no stranger can supply it.
import { join } from "node:path";
import { readJson, writeJson } from "../git/local.ts";
import type { Repo } from "../git/repo.ts";

/** The answers given to `bf doctor --gateway`, by the id of each gateway: true to use it, and false to ignore it. */
export function gatewayChoices(repo: Repo): Record<string, boolean> {
  return readJson(join(repo.stateDir, "gateways.json")) ?? {};
}

export function chooseGateway(repo: Repo, id: string, use: boolean): void {
  writeJson(join(repo.stateDir, "gateways.json"), { ...gatewayChoices(repo), [id]: use });
}

/** Those of `notices` that this clone has not shown before. It marks them as shown, so that each appears only once. */
export function takeUntold(repo: Repo, notices: string[]): string[] {
  if (notices.length === 0) return [];
  const path = join(repo.stateDir, "told.json");
  const told = readJson<Record<string, boolean>>(path) ?? {};
  const untold = notices.filter((notice) => !told[notice]);
  if (untold.length > 0) writeJson(path, { ...told, ...Object.fromEntries(untold.map((notice) => [notice, true])) });
  return untold;
}
