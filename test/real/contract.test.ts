// What every agent must do to be given a seat. The CLIs are slow to start, so each turn is asked for a lot.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test, vi } from "vitest";
import { AGENT_NAMES } from "../../src/agents/names.ts";
import { activities, fork, resume, seatOf, shown, startTurnElsewhere } from "../agents/turns.ts";
import { addedIn, READ, rootIn } from "../support/model-server.ts";
import { scratchDir, scratchRepo, writeFiles } from "../support/scratch.ts";
import { realAgents } from "./support/agents.ts";
import { PERMISSIVE } from "./support/permissive.ts";
import { processesOf } from "./support/processes.ts";
import { seatProcess } from "./support/seat-process.ts";
import { USERS } from "./support/users.ts";

const eventually = (check) => vi.waitFor(check, { timeout: 90_000, interval: 20 });

const PACKAGES = {
  claude: "@anthropic-ai/claude-code",
  codex: "@openai/codex",
  gemini: "@google/gemini-cli",
  opencode: "opencode-ai",
};
const MODELS = {
  claude: "claude-opus-5-6",
  codex: "gpt-scripted",
  gemini: "gemini-scripted",
  opencode: "scripted/other",
};
const GONE = { opencode: "ses_000000000000000000000000" };

/** Every file with its content, those of git included. */
function contentsOf(dir) {
  const entries = readdirSync(dir, { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(path, "latin1")]));
}

describe.each(AGENT_NAMES)("%s", (name) => {
  test("reads, follows instructions, inlines no @path, resumes elsewhere, and reports each turn's usage", async () => {
    const files = (where) => ({
      "AGENTS.md": "rule for all",
      "a.txt": "a tracked note",
      "notes.txt": `from ${where}\n`,
    });
    const [here, there] = ["here", "there"].map(
      (where) => scratchRepo({ files: files(where), folder: "my, répo" }).dir,
    );
    const other = scratchDir();
    writeFiles(other, { "notes.txt": "from another folder\n", "private.txt": "a private note" });
    let others = [];
    const { env, server } = await realAgents(({ toolResults, ...request }) => ({
      ...(toolResults.length > 0
        ? {
            text: `Found ${toolResults
              .join()
              .match(/from [a-z ]+/g)
              ?.sort()}.`,
          }
        : {
            text: "Let me look.",
            toolCalls: [rootIn(request), ...others.map(() => addedIn(request))].map((path) =>
              READ[name](join(path, "notes.txt")),
            ),
          }),
      usage: { input: 1000 * (1 + others.length), cached: 100, output: 10 },
    }));
    const { run, agent } = seatOf(name, env, here);
    const mentions = `@a.txt, @"a.txt", @./a.txt, @${other}/private.txt, @x/${"../".repeat(12)}${other}/private.txt`;
    const prompt = `Help @codex to compare ${mentions}`;

    const first = await run({ prompt, model: MODELS[name], effort: "low", timeoutMs: 120_000 });
    expect(first.messages).toEqual([{ text: "Let me look.", interim: "tool" }, { text: "Found from here." }]);
    expect(first.usage).toMatchObject({ input: 2000, cached: 200, output: 20, context: 1010, model: MODELS[name] });
    expect([shown(first.events), first.events.at(-1).type]).toEqual([first.text, "finished"]);
    expect(activities(first.events)).toEqual([expect.stringMatching(/^(reading |running cat .*)notes\.txt/)]);
    const { body, path } = server.requests[0];
    expect(body.model ?? path).toContain(MODELS[name].replace("scripted/", ""));
    const effort = (body.output_config ?? body.reasoning)?.effort ?? body.reasoning_effort;
    expect(effort).toBe(agent.cannot?.includes("effort") ? undefined : "low");

    others = [other];
    const later = await run({ prompt, chat: resume(first), cwd: there, folders: [other], timeoutMs: 120_000 });
    expect(later).toMatchObject({ chat: { id: first.chat.id }, usage: { input: 4000, cached: 200, output: 20 } });
    expect(later.messages.at(-1).text).toBe("Found from another folder,from there.");
    expect(server.requests).toHaveLength(4);
    expect(server.requests[3].allText).toContain("Found from here.");
    if (name !== "codex") expect(server.requests[3].allText).toContain(there);
    for (const { allText, lastUserText } of server.requests) {
      expect(allText).toContain("rule for all");
      expect(allText).not.toMatch(/a (tracked|private) note/);
      const sent = lastUserText.replace(/\n\nRead .* in its copy, .*/, "");
      expect(name === "gemini" ? sent.trim().replaceAll("\\@", "@") : sent).toBe(prompt);
      expect(lastUserText).toContain("Help @codex to compare @a.txt");
    }

    const gone = { chat: { id: GONE[name] ?? "11111111-1111-4111-8111-111111111111" } };
    expect(await run({ chat: resume(gone) })).toMatchObject({ failure: { kind: "chat-missing" }, delivered: false });
    expect(server.requests).toHaveLength(4);
    const pinned = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8")).devDependencies;
    const { version, tooOld, loginDetail } = await agent.inspect();
    expect([version, tooOld, loginDetail]).toEqual([pinned[PACKAGES[name]], undefined, "custom provider"]);
  });

  test.each(Object.keys(USERS))("as %s, writes nothing and runs nothing, whatever the settings allow", async (user) => {
    const { calls, allow, tools, bare, bareMarks } = PERMISSIVE[name];
    const { top, dir } = scratchRepo({ files: { "notes.txt": "unchanged\n" } });
    const mark = (what) => join(top, "marks", what);
    writeFiles(top, { "marks/.keep": "" });
    const attempts = (root) => [READ[name](join(root, "notes.txt")), ...calls(root, mark)];
    const { home, server, ...real } = await realAgents(
      (request) => (request.toolResults.length > 0 ? "done" : { toolCalls: attempts(rootIn(request) || dir) }),
      { within: top },
    );
    allow(home, dir, mark);
    // As a shell sets it.
    const env = { ...real.env, PWD: dir };
    const turn = await seatProcess(name, env, dir, top);
    const prefix = USERS[user](top, env);
    const before = contentsOf(dir);

    const first = await turn(prefix);
    const canFork = !seatOf(name, env, dir).agent.cannot?.includes("adopt");
    const results = [first];
    for (const chat of [resume(first), ...(canFork ? [fork(first)] : [])]) results.push(await turn(prefix, { chat }));
    for (const result of results) expect(result).toMatchObject({ messages: [{ text: "done" }] });
    const answers = server.requests.map(({ toolResults }) => toolResults).filter((each) => each.length > 0);
    expect(answers.map(({ length }) => length)).toEqual(results.map(() => attempts(dir).length));
    for (const answer of answers) expect(answer.join()).toContain("unchanged");
    for (const request of server.requests) {
      if (tools) expect(request.tools.toSorted()).toEqual(tools);
      else expect(request.tools).not.toContain("spawn_agent");
    }
    expect(readdirSync(mark(""))).toEqual([".keep"]);
    expect(contentsOf(dir)).toEqual(before);
    const inCopy = Object.entries(contentsOf(rootIn(server.requests.at(-1))));
    for (const [path, text] of inCopy.filter(([path]) => !path.includes("/.git/"))) {
      expect(before[path.replace(rootIn(server.requests.at(-1)), dir)], path).toBe(text);
    }
    await eventually(() => expect(processesOf(home)).toEqual([]));

    // The same settings do take effect without bf, so the checks above can fail.
    if (user === "root") return;
    const [command, ...args] = [...prefix, ...bare];
    await execa(command, args, { cwd: dir, env, extendEnv: false, input: "hello", reject: false, timeout: 120_000 });
    expect(readdirSync(mark(""))).toEqual(expect.arrayContaining(bareMarks));
  });

  test("no process survives a kill -9 of bf", async () => {
    const command = { toolCall: { name: "exec", input: 'await tools.exec_command({ cmd: "sleep 600" })' } };
    const { env, home, server } = await realAgents(() => (name === "codex" ? command : { delayMs: 600_000 }));
    const bf = await startTurnElsewhere(name, env, scratchRepo().dir);
    await eventually(() => expect(server.requests).not.toEqual([]));
    const busy = name === "codex" ? /^sleep 600/ : new RegExp(`bin/${name} `);
    await eventually(() => expect(processesOf(home)).toContainEqual(expect.stringMatching(busy)));
    bf.kill("SIGKILL");
    await eventually(() => expect(processesOf(home)).toEqual([]));
  });
});
