import type { ContextOptions } from "../session/context.ts";
import { withContext } from "../session/with-context.ts";
import { diagnose } from "./doctor.ts";
import { settleGateway } from "./gateway.ts";

export async function doctor(options: ContextOptions, { gateway }: { gateway?: "use" | "ignore" } = {}) {
  if (gateway) await withContext(options, settleGateway, options.env, gateway === "use");
  const checks = await diagnose(options);
  return { json: { ok: checks.every(({ state }) => state !== "error"), checks } };
}
