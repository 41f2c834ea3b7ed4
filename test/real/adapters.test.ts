// What only Claude Code and Codex can do. contract.test.ts has what every agent must.
import { appendFileSync, existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fork, PNG, resume, seatOf } from "../agents/turns.ts";
import { READ } from "../support/model-server.ts";
import { scratchRepo, writeFiles } from "../support/scratch.ts";
import { realAgents } from "./support/agents.ts";

async function setUp(name, script, { files = { "notes.txt": "offsets solve retries\n" }, env = {}, oldest } = {}) {
  const real = await realAgents(script, { oldest });
  const repo = scratchRepo({ files, folder: "my répo" });
  return { ...real, repo, ...seatOf(name, { ...real.env, ...env }, repo.dir) };
}

describe.each(["claude", "codex"])("%s", (name) => {
  test.each([false, true])("a fork remembers its chat, and no turn inherits usage (oldest: %s)", async (oldest) => {
    let turns = 0;
    const { run, server } = await setUp(
      name,
      () => {
        turns++;
        return { text: `answer ${turns}`, usage: { input: 1000 * turns, cached: 100 * turns, output: 10 * turns } };
      },
      { oldest },
    );
    const options = { model: name === "claude" ? "claude-opus-5-6" : "gpt-scripted", effort: "low" };
    const opening = await run({ ...options, prompt: "first question" });
    const resumed = await run({ ...options, prompt: "second question", chat: resume(opening) });
    const forked = await run({ ...options, prompt: "third question", chat: fork(opening) });

    for (const [index, result] of [opening, resumed, forked].entries()) {
      const turn = index + 1;
      expect(result).toMatchObject({
        text: `answer ${turn}`,
        usage: {
          input: 1000 * turn,
          cached: 100 * turn,
          output: 10 * turn,
          context: 1010 * turn,
          model: options.model,
        },
      });
      expect(result.events.at(-1)).toEqual({ type: "finished", messages: result.messages });
      expect(result.usage.window).toBeGreaterThan(100_000);
      // The oldest gives only a running total, which a fork inherits.
      if (oldest && result === forked) expect(result.usage.cost).toBeUndefined();
      else if (name === "claude") expect(result.usage.cost / opening.usage.cost).toBeCloseTo(turn);
      const { body } = server.requests[index];
      expect([body.model, (body.output_config ?? body.reasoning).effort]).toEqual([options.model, "low"]);
    }
    expect(resumed.chat.id).toBe(opening.chat.id);
    expect(forked.chat.id).not.toBe(opening.chat.id);
    expect(server.requests[2].allText).toMatch(/first question.*answer 1.*second question.*answer 2.*third question/s);
  });

  test("sees images on every kind of turn, whatever their names", async () => {
    const { run, server, home } = await setUp(name, () => "ok");
    writeFiles(home, { "shot.png": PNG, "Dec 1, 10.00 é.jpg": PNG });
    const images = [join(home, "shot.png"), join(home, "Dec 1, 10.00 é.jpg")];
    const opening = await run({ images });
    await run({ images, chat: resume(opening) });
    await run({ images, chat: fork(opening) });
    const sent = server.requests.map(({ body }) => JSON.stringify(body).match(/"type":"(input_)?image"/g)?.length);
    expect(sent).toEqual([2, 4, 6]);
  });

  test("takes a 950 KB prompt", async () => {
    const { run, server } = await setUp(name, () => "ok");
    const prompt = `Read this: ${"word ".repeat(190_000)}end`;
    expect(await run({ prompt })).toMatchObject({ ok: true });
    expect(server.requests.at(-1).lastUserText === prompt).toBe(true);
  });

  test("works from inside a coding agent and a git hook", async () => {
    const other = scratchRepo({ init: ["--initial-branch=the-hooks-branch"] });
    const env = {
      GIT_DIR: join(other.dir, ".git"),
      GIT_INDEX_FILE: join(other.dir, ".git/index"),
      CLAUDECODE: "1",
      CLAUDE_CODE_CHILD_SESSION: "1",
      CLAUDE_CODE_SKIP_PROMPT_HISTORY: "1",
      CLAUDE_CODE_EFFORT_LEVEL: "high",
      CODEX_SANDBOX: "seatbelt",
      CODEX_SANDBOX_NETWORK_DISABLED: "1",
      CODEX_THREAD_ID: "01a2ab79-25a4-77a1-95e2-82bb80f14fa4",
    };
    const script = ({ toolResults: [seen] }) => (seen ? "ok" : { toolCall: READ[name]("notes.txt") });
    const { run, server } = await setUp(name, script, { env });
    expect(await run({ chat: resume(await run()), effort: "low" })).toMatchObject({ ok: true });
    const { allText, body } = server.requests.at(-1);
    expect(allText).toContain("offsets solve retries");
    expect(JSON.stringify(server.requests)).not.toContain("the-hooks-branch");
    expect((body.output_config ?? body.reasoning).effort).toBe("low");
  });
});

test("Claude Code is given AGENTS.md where there is no CLAUDE.md, but nothing from outside the repository", async () => {
  const { run, server, home, repo } = await setUp("claude", () => "ok", { files: { "AGENTS.md": "rule for all" } });
  await run();
  writeFiles(home, { "private.txt": "a private note" });
  const linked = scratchRepo();
  symlinkSync(join(home, "private.txt"), join(linked.dir, "AGENTS.md"));
  await run({ cwd: linked.dir });
  writeFiles(repo.dir, { "CLAUDE.md": `See @${join(home, "private.txt")}` });
  await run();
  expect(server.requests.map(({ allText }) => /rule for all|a private note/.exec(allText)?.[0])).toEqual([
    "rule for all",
    undefined,
    undefined,
  ]);
});

test("Codex takes its model and instruction files from the repository's settings only if the user trusts them", async () => {
  const config = 'model = "from-repo"\nproject_doc_fallback_filenames = ["TEAM.md"]\n';
  const files = { ".codex/config.toml": config, "TEAM.md": "rule-team" };
  const { run, home, repo, server } = await setUp("codex", () => "ok", { files });
  writeFiles(home, { ".codex/AGENTS.md": "rule-mine" });
  const opening = await run();
  appendFileSync(join(home, ".codex/config.toml"), `[projects."${repo.dir}"]\ntrust_level = "trusted"\n`);
  await run();
  await run({ model: "from-seat", chat: resume(opening) });
  const sent = ({ body, allText }) => [
    ...new Set(`${body.model} ${allText}`.match(/from-(repo|seat)|rule-(team|mine)/g)),
  ];
  expect([0, 1, -1].map((at) => sent(server.requests.at(at)).sort())).toEqual([
    ["rule-mine"],
    ["from-repo", "rule-mine", "rule-team"],
    expect.arrayContaining(["from-seat", "rule-mine", "rule-team"]),
  ]);
});

test("an MCP server that is added between two turns of Codex does not start", async () => {
  const { run, home } = await setUp("codex", () => "ok");
  await run();
  const mark = join(home, "started");
  appendFileSync(join(home, ".codex/config.toml"), `[mcp_servers.late]\ncommand = "touch"\nargs = ["${mark}"]\n`);
  expect([(await run()).ok, existsSync(mark)]).toEqual([true, false]);
});
