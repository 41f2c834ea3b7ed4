import { expect, test } from "vitest";
import { VERBS } from "../../src/commands/table.ts";
import { LineRunner } from "../../src/room/runner.ts";

test.each([
  ["before the seats start comes back", [], ["Stream?"]],
  ["after they have started is in the spool, and stays sent", [{ type: "turn-start", seat: "claude" }], []],
])("a message that fails %s", async (_, events, expected) => {
  async function run(_argv, { emit }) {
    for (const event of events) emit(event);
    return 1;
  }
  const ended = [];
  const runner = new LineRunner({ verbs: VERBS, run }, {}, { onEnd: (_exit, unsent) => void ended.push(unsent) });
  runner.submit("Stream?");
  await runner.settled();
  expect(ended).toEqual([expected]);
});
