import { expect, test } from "vitest";
import { agree, bfIn, promptHead } from "../support/council.ts";
import { scratchRepo } from "../support/scratch.ts";
import { realAgents } from "./support/agents.ts";

const OVERFLOW = {
  claude: { status: 400, error: "prompt is too long: 1200000 tokens > 1000000 maximum" },
  codex: { streamError: { code: "context_length_exceeded", message: "Too long" } },
};

async function setUp(reply, files = undefined) {
  const { env, server } = await realAgents((request) =>
    promptHead(request.lastUserText).task === "handoff" ? `## Goal\n\nHandoff by ${request.agent}.` : reply(request),
  );
  const run = bfIn(scratchRepo({ files }).dir, env);
  const bf = async (...args) => {
    const result = await run(...args);
    expect(result).toMatchObject({ exit: 0 });
    return result;
  };
  const entries = async () => JSON.parse((await bf("log", "--json")).stdout).entries;
  return { bf, entries, server };
}

/** How many of bf's prompts the model's chat holds. */
const promptsIn = ({ allText }) => allText.split("[Botference council]").length - 1;

test.each([
  ["codex", "claude"],
  ["claude", "codex"],
])("%s runs out of room, and answers in a fresh chat after a handoff by %s", async (seat, peer) => {
  // Claude Code first tries to shorten the chat by itself, so the model refuses everything up to the handoff.
  let full = false;
  const { bf, entries, server } = await setUp(({ agent, allText }) =>
    full && agent === seat && !allText.includes("Handoff by") ? OVERFLOW[seat] : agree(),
  );
  await bf("ask", "@all", "Stream or batch?");
  full = true;
  expect((await bf("ask", `@${seat}`, "And retries?")).stderr).toContain(`@${seat} ran out of context`);
  expect((await entries()).slice(-2)).toMatchObject([
    { kind: "handoff", by: peer, for: seat, reason: "overflow" },
    { kind: "reply", by: seat },
  ]);
  expect(server.requests.at(-1).lastUserText).toContain(`Handoff by ${peer}.`);
  expect(promptsIn(server.requests.at(-1))).toBe(1);
});

test.each(["claude", "codex"])(
  "%s is relayed by hand, and by the share of its context that it reports",
  async (seat) => {
    const { bf, entries, server } = await setUp(
      ({ lastUserText }) => ({ text: agree(), usage: { input: lastUserText.includes("A long one") ? 120_000 : 100 } }),
      { ".botference/config.yml": "relay_at: 5%\n" },
    );
    await bf("ask", `@${seat}`, "Stream or batch?");
    await bf("relay", `@${seat}`);
    await bf("ask", "A long one");
    const [answer, handoff] = server.requests.slice(-2);
    expect([promptsIn(answer), promptsIn(handoff)]).toEqual([1, 2]);
    expect(answer.lastUserText).toContain(`Handoff by ${seat}.`);
    expect((await entries()).filter(({ kind }) => kind === "handoff")).toMatchObject([
      { by: seat, reason: "relay" },
      { by: seat, reason: "context" },
    ]);
  },
);
