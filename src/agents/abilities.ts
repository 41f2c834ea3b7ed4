import type { Ability, Agent } from "./agent.ts";

const IN_WORDS: Record<Ability, string> = {
  adopt: "fork a chat, so none of yours can be adopted",
  images: "be shown images",
  effort: "be given an effort",
};

/** Such as `Gemini CLI cannot be shown images`. Undefined where the agent can. */
export function inability(agent: Pick<Agent, "title" | "cannot"> | undefined, ability: Ability): string | undefined {
  return agent?.cannot?.includes(ability) ? `${agent.title} cannot ${IN_WORDS[ability]}` : undefined;
}
