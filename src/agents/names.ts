// The agents' names, apart from registry.ts so that reading the config loads no adapter.

/** The agents that a config may name. */
export const AGENT_NAMES = ["claude", "codex", "gemini", "opencode"] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

/** Those that have a seat where the config names none. */
export const DEFAULT_AGENTS: readonly string[] = ["claude", "codex"];
