import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Agent, Turn, TurnResult } from "../../agents/agent.ts";
import { bf } from "../../base/hints.ts";

export interface ScriptedReply {
  /** Shown before the text, as a real agent's tool calls are. */
  activity?: string;
  text: string;
}

/** Plays its replies in order, with `paceMs` between words. No model is involved, so it reports no usage. */
export function scriptedAgent(name: string, replies: readonly ScriptedReply[], paceMs: number): Agent {
  const script = [...replies];
  async function run({ chat, signal, onEvent }: Turn): Promise<TurnResult> {
    const reply = script.shift();
    const stopped = (kind: "empty" | "interrupted", message: string): TurnResult => ({
      ok: false,
      failure: { kind, message, remedy: `Run ${bf("demo")} again.` },
      delivered: false,
    });
    if (!reply) return stopped("empty", "The script has no more replies.");
    const wait = (ms: number) => (ms > 0 ? sleep(ms, undefined, { signal }).catch(() => {}) : undefined);
    if (reply.activity) onEvent({ type: "activity", text: reply.activity });
    await wait(paceMs * 30);
    for (const text of reply.text.match(/\s*\S+\s*/g) ?? []) {
      if (signal.aborted) return stopped("interrupted", "Interrupted.");
      onEvent({ type: "text", text });
      await wait(reply.text.length > 1000 ? paceMs / 5 : paceMs);
    }
    const id = chat.mode === "resume" ? chat.chat.id : randomUUID();
    return { ok: true, messages: [{ text: reply.text }], chat: { id }, usage: { input: 0, cached: 0, output: 0 } };
  }
  return {
    name,
    title: `Scripted ${name}`,
    installHint: "bf demo",
    installed: () => true,
    warmUp() {},
    run,
    inspect: async () => ({ login: "unknown", loginHint: "A scripted seat needs no login." }),
    listChats: async () => [],
  };
}
