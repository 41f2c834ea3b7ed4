import { randomUUID } from "node:crypto";
import { readSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { records } from "../../src/agents/chat-files.ts";
import { scratchDir, writeFiles } from "../support/scratch.ts";
import { seatOf } from "./turns.ts";

vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, readSync: vi.fn(fs.readSync) };
});

test("records read the same from either end, wherever a line or a character meets the edge of a chunk", () => {
  const path = join(scratchDir(), "chat.jsonl");
  const lengths = fc.array(fc.oneof(fc.nat(20), fc.integer({ min: 21_830, max: 21_850 }), fc.nat(60_000)));
  const property = fc.property(lengths, fc.constantFrom("\n", "\r\n"), fc.boolean(), (sizes, end, closed) => {
    const texts = sizes.map((size) => "日".repeat(size));
    writeFileSync(path, texts.map((text) => JSON.stringify({ text })).join(end) + (closed ? end : ""));
    const read = (from) => [...records(path, from, Number.POSITIVE_INFINITY)].flatMap(({ text }) => text ?? []);
    expect(read("start")).toEqual(texts);
    expect(read("end").reverse()).toEqual(texts);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

const layouts = {
  claude: (id, cwd, text) => [
    `projects/${cwd.replace(/[^A-Za-z0-9]/g, "-")}/${id}.jsonl`,
    [
      { type: "from-the-future" },
      { type: "user", cwd, message: { content: "<command-name>/model</command-name>" } },
      { type: "user", cwd, message: { content: text } },
    ],
  ],
  codex: (id, cwd, text) => [
    `sessions/2026/01/01/rollout-${id}.jsonl`,
    [
      { type: "session_meta", payload: { id, cwd } },
      { type: "from-the-future", payload: 7 },
      { type: "event_msg", payload: { item: { type: "UserMessage", content: [{ text }] } } },
    ],
  ],
};

const CHAT_BYTES = 2_000_000;

test.each(["claude", "codex"])("%s: lists 1,000 large chats, newest first, from this folder only", async (name) => {
  const home = scratchDir();
  const cwd = "/no/such/my.repo";
  const write = (folder, text, time) => {
    const [file, lines] = layouts[name](randomUUID(), folder, text);
    writeFiles(home, { [file]: `${lines.map((line) => JSON.stringify(line)).join("\n")}\n{"cut off` });
    truncateSync(join(home, file), CHAT_BYTES);
    utimesSync(join(home, file), time, time);
  };
  for (let index = 1; index <= 1000; index++) write(cwd, `chat\n\x1b${index}`, index);
  write("/no/such/my-repo", "from a folder with a like name", 2000);
  const { agent } = seatOf(name, { HOME: scratchDir(), CLAUDE_CONFIG_DIR: home, CODEX_HOME: home }, cwd);

  expect(await agent.listChats(cwd, 2)).toMatchObject([
    { title: "chat ␛1000", updatedAt: new Date(1_000_000) },
    { title: "chat ␛999" },
  ]);
  const reads = vi.mocked(readSync).mockClear();
  expect(await agent.listChats(cwd, 5000)).toHaveLength(1000);
  const bytesPerChat = reads.mock.results.reduce((sum, { value }) => sum + value, 0) / 1000;
  expect(bytesPerChat).toBeGreaterThan(0);
  expect(bytesPerChat).toBeLessThan(CHAT_BYTES / 2);
  expect(await agent.listChats("/elsewhere", 5)).toEqual([]);
});
