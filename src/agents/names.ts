export { AGENT_NAMES, DEFAULT_AGENTS } from "./registry.ts";
