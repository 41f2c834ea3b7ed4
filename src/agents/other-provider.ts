// A repository's Gemini or opencode settings may choose where requests go. A seat is started without them, since they
// can run programs. Its prompts would then go elsewhere in silence, so it waits until the user has agreed to that.
import { createHash } from "node:crypto";
import { bf } from "../base/hints.ts";
import type { Access, Preflight } from "./agent.ts";
import { TurnFailure } from "./failures.ts";

/** A setting that chooses a provider, such as `model` in `opencode.json`. Its value may hold a key, and is never shown. */
export interface Route {
  name: string;
  value: unknown;
  file: string;
}

/** Changes with any of the values, so that a choice never covers a provider that the user has not seen. */
const gatewayId = (routes: Route[]) => createHash("sha256").update(JSON.stringify(routes)).digest("hex");
const described = (routes: Route[]) => routes.map(({ name, file }) => `${name} in ${file}`).join(", ");

export function preflightRoutes(title: string, routes: Route[], { gateways }: Access): Omit<Preflight, "rehearse"> {
  if (routes.length === 0) return { notices: [] };
  const gateway = gatewayId(routes);
  const text = `As you chose for this clone, ${title} ignores ${described(routes)}.`;
  return { gateway, notices: gateways?.[gateway] === false ? [{ topic: "gateway", text }] : [] };
}

/** Throws until the user has run `bf doctor --gateway ignore` for these routes. */
export function checkRoutes(routes: Route[], { gateways }: Access): void {
  if (routes.length === 0 || gateways?.[gatewayId(routes)] === false) return;
  throw new TurnFailure("blocked", "", {
    cause: `cannot take a turn, because this repository's settings choose a provider that a seat cannot use: ${described(routes)}`,
    remedy: `Copy them to your own settings, or run ${bf("doctor --gateway ignore")} to use your usual provider.`,
  });
}
