/**
 * The agents that a config may name. Kept apart from the adapters, so that reading a config loads none of them.
 * A name added here does not compile until `VENDORS` in registry.ts has its adapter.
 */
export const AGENT_NAMES = ["claude", "codex", "gemini", "opencode"] as const;

export type AgentName = (typeof AGENT_NAMES)[number];

/** Those that have a seat where the config names none. */
export const DEFAULT_AGENTS: readonly string[] = ["claude", "codex"];
