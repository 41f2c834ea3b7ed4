// A repository's settings may choose where a CLI's requests go. Following them unasked would hand the user's key to
// whoever wrote them, and ignoring them would send the code where the user did not mean it to go. So the user chooses.
import { createHash } from "node:crypto";
import { bf } from "../base/hints.ts";
import type { Access, Notice } from "./agent.ts";
import { TurnFailure } from "./failures.ts";
import type { Json } from "./json.ts";

export interface Gateway {
  /** Changes with any address or command, so that a choice never covers one that the user has not seen. */
  id: string;
  /** Such as `ANTHROPIC_BASE_URL=https://llm.example in .claude/settings.local.json`. Never holds a key. */
  description: string;
  /** The settings that make a seat use it. Without them, it can only be ignored. */
  settings?: Json;
}

/** A setting that chooses a provider, such as `model` in `opencode.json`. Its value may hold a key, and is never shown. */
export interface Route {
  name: string;
  value: unknown;
  file: string;
}

export const gatewayId = (values: unknown): string => createHash("sha256").update(JSON.stringify(values)).digest("hex");

/** For Gemini CLI and opencode, whose seats cannot take a repository's settings, since those can run programs. */
export function unusableGateway(routes: Route[]): Gateway | undefined {
  const description = routes.map(({ name, file }) => `${name} in ${file}`).join(", ");
  return routes.length > 0 ? { id: gatewayId(routes), description } : undefined;
}

/** Undefined until the user has made a choice that can be followed. */
export function choiceOf(gateway: Gateway | undefined, { gateways }: Access): "uses" | "ignores" | undefined {
  const chosen = gateway && gateways?.[gateway.id];
  if (chosen === false) return "ignores";
  return chosen === true && gateway?.settings ? "uses" : undefined;
}

export function gatewayNotices(title: string, gateway: Gateway | undefined, access: Access): Notice[] {
  const choice = choiceOf(gateway, access);
  const text = `As you chose for this clone, ${title} ${choice} ${gateway?.description}.`;
  return choice ? [{ topic: "gateway", text }] : [];
}

/** Throws until the user has chosen, with `bf doctor --gateway`. */
export function checkGateway(gateway: Gateway | undefined, access: Access): void {
  if (!gateway || choiceOf(gateway, access)) return;
  const ignore = bf("doctor --gateway ignore");
  const [problem, remedy] = gateway.settings
    ? [
        "name a gateway",
        `Choose for this clone: ${bf("doctor --gateway use")} sends your prompts and key there, and ${ignore} to your usual provider.`,
      ]
    : [
        "choose a provider that a seat cannot use",
        `Copy them to your own settings, or run ${ignore} to use your usual provider.`,
      ];
  const cause = `cannot take a turn, because this repository's settings ${problem}: ${gateway.description}`;
  throw new TurnFailure("blocked", "", { cause, remedy });
}
