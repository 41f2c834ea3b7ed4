import { nativeAgents } from "../../src/agents/registry.ts";

export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

/** One native agent, and `run`, which gives a turn's result together with its events. */
export function seatOf(name, env, cwd) {
  const agent = nativeAgents({ env, executables: {} }).get(name);
  async function run(options = {}) {
    const events = [];
    const result = await agent.run({
      prompt: "Stream or batch?",
      cwd,
      chat: { mode: "new" },
      timeoutMs: 60_000,
      signal: new AbortController().signal,
      ...options,
      onEvent(event) {
        events.push(event);
        options.onEvent?.(event);
      },
    });
    return { ...result, events };
  }
  return { agent, run };
}

export const resume = ({ chat }) => ({ mode: "resume", chat });
export const fork = ({ chat }) => ({ mode: "fork", id: chat.id });

/** What a listener ends up showing. */
export function shown(events) {
  const step = (text, event) => ({ text: text + event.text, restart: event.text })[event.type] ?? text;
  return events.reduce(step, "");
}

export function activities(events) {
  return events.filter((event) => event.type === "activity").map((event) => event.text);
}
