import { expect, test } from "vitest";
import { writeFiles } from "../support/scratch.ts";
import { exportPlanned } from "../why/support.ts";

test("precedent that is turned off is sent by no later command, even to a new chat", async () => {
  const { ok, merge, calls, chats, dir } = await exportPlanned();
  await merge();
  await ok("new");
  await ok("ask", "@claude", "Should exports be zipped?");
  /** Whether the command sent precedent. Every chat is lost first, so that its seat is briefed on the whole log. */
  const sends = async (...args) => {
    calls.length = 0;
    chats.clear();
    await ok(...args);
    expect(calls).not.toEqual([]);
    return calls.some(({ prompt }) => prompt.includes("## Precedent from merged plans"));
  };
  expect(await sends("retry")).toBe(true);

  writeFiles(dir, { ".botference/config.yml": "precedent: off\n" });
  expect(await sends("retry")).toBe(false);
  writeFiles(dir, { ".botference/config.yml": "precedent: on\n" });

  expect(await sends("ask", "@claude", "--no-precedent", "And their names?")).toBe(false);
  for (const command of [["retry"], ["relay", "@claude"], ["caucus", "Zip?"], ["draft", "0"], ["review"]]) {
    expect(await sends(...command), command[0]).toBe(false);
  }
  expect(await sends("retry", "--precedent")).toBe(true);
  expect(await sends("relay", "@claude")).toBe(true);
});
