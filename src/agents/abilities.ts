export { inability } from "./agent.ts";
