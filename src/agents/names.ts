/** The agents that a config may name. Kept apart from the adapters, so that reading a config loads none of them. */
export const AGENT_NAMES = ["claude", "codex"] as const;
