import { shellWord } from "../base/text.ts";
import { copyTemplates } from "../config/templates.ts";
import type { Door } from "../door/door.ts";
import { buildBadly } from "./demo/building.ts";
import { COMPLAINT, QUESTION } from "./demo/script.ts";
import { setUpDemo } from "./demo/set-up.ts";
import { diagnose } from "./doctor.ts";
import { settleGateway } from "./gateway.ts";

export async function doctor(door: Door, { gateway }: { gateway?: "use" | "ignore" } = {}) {
  const { options } = door;
  if (gateway) settleGateway(await door.place(), options.env, gateway === "use");
  const checks = await diagnose(options.cwd, options.env);
  return { json: { ok: checks.every(({ state }) => state !== "error"), checks } };
}

export async function init(door: Door, { prompts = false }: { prompts?: boolean } = {}) {
  const { root } = await door.repository();
  return { json: { files: copyTemplates({ root, packageRoot: door.options.packageRoot }, { prompts }) } };
}

/** Makes a throwaway repository with scripted seats, which have an answer to `question` and to `complaint`. */
export async function demo({ options }: Door, { paceMs }: { paceMs: number }) {
  const demo = await setUpDemo(options.env, paceMs);
  return {
    ...demo,
    question: QUESTION,
    complaint: COMPLAINT,
    build: (session: string) => buildBadly(demo.dir, session),
    goThere: `cd ${shellWord(demo.dir)}`,
  };
}
