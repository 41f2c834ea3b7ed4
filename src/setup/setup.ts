import { shellWord } from "../base/text.ts";
import { copyTemplates } from "../config/templates.ts";
import { Repo } from "../git/repo.ts";
import type { ContextOptions } from "../session/context.ts";
import { withContext } from "../session/with-context.ts";
import { buildBadly } from "./demo/building.ts";
import { COMPLAINT, QUESTION } from "./demo/script.ts";
import { setUpDemo } from "./demo/set-up.ts";
import { diagnose } from "./doctor.ts";
import { settleGateway } from "./gateway.ts";

export async function doctor(options: ContextOptions, { gateway }: { gateway?: "use" | "ignore" } = {}) {
  if (gateway) await withContext(options, settleGateway, options.env, gateway === "use");
  const checks = await diagnose(options);
  return { json: { ok: checks.every(({ state }) => state !== "error"), checks } };
}

export async function init(options: ContextOptions, { prompts = false }: { prompts?: boolean } = {}) {
  // Not `withContext`, which would refuse a config that cannot be read.
  const repo = await Repo.open(options.cwd, options.env);
  repo.close();
  const { root } = repo;
  return { json: { files: copyTemplates({ root, packageRoot: options.packageRoot }, { prompts }) } };
}

/** Makes a throwaway repository with scripted seats, which have an answer to `question` and to `complaint`. */
export async function demo(options: ContextOptions, { paceMs }: { paceMs: number }) {
  const demo = await setUpDemo(options.env, paceMs);
  return {
    ...demo,
    question: QUESTION,
    complaint: COMPLAINT,
    build: (session: string) => buildBadly(demo.dir, session),
    goThere: `cd ${shellWord(demo.dir)}`,
  };
}
