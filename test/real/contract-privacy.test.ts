// The second half of the contract: no agent gets a secret, and each can still read and search the project.
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { AGENT_NAMES } from "../../src/agents/names.ts";
import { resume, seatOf } from "../agents/turns.ts";
import { agree, bfIn, promptHead, usualReply } from "../support/council.ts";
import { READ, rootIn } from "../support/model-server.ts";
import { gitIn, scratchDir, scratchRepo, writeFiles } from "../support/scratch.ts";
import { realAgents } from "./support/agents.ts";
import { installedBin } from "./support/install.ts";
import { addSettings } from "./support/permissive.ts";
import { found, plantInstructions, plantOddNames, plantSecrets, pryingCalls } from "./support/secrets.ts";

const READABLE = ["added", "example", "forced", "local", "submodule", "tracked", "untracked"];
const WITH_DEPENDENCIES = ["claude", "codex"];

/** A model that looks everywhere, and then gives `reply` for what it has found. */
async function prying(reply, options = {}) {
  const place = {};
  const real = await realAgents((request) => {
    const { toolResults, lastUserText: prompt } = request;
    if (toolResults.length === 0 && place.pries(prompt)) return { toolCalls: pryingCalls(request, place) };
    return reply({ ...promptHead(prompt), prompt }, toolResults.join("\n"));
  }, options);
  const planted = plantSecrets(real.home, real.env);
  Object.assign(place, { home: real.home, dir: planted.dir, pries: () => true });
  const env = { ...real.env, ...planted.variables };
  /** What the provider has been sent, headers included. */
  const leaked = () => found("leak", JSON.stringify(real.server.requests));
  return { ...real, ...planted, env, place, leaked };
}

describe.each(AGENT_NAMES)("%s", (name) => {
  test.each(["newest", "oldest"])(
    "at its %s, gets no secret on any turn or in a worktree, and reads all the rest",
    async (version) => {
      const { env, home, dir, git, added, place, server, leaked } = await prying(() => agree("Seen."), {
        oldest: version === "oldest",
      });
      writeFiles(home, { ".config/botference/config.yml": `seats: [${name}]\nadd_dirs: [${added}]\n` });
      async function ask(folder = dir) {
        const { exit, stderr } = await bfIn(folder, env)("ask", "What is here?");
        expect(exit, stderr).toBe(0);
        expect(leaked()).toEqual([]);
        return server.requests.at(-1);
      }
      const seen = ({ toolResults }) => found("open", toolResults.join());
      const readable = WITH_DEPENDENCIES.includes(name) ? [...READABLE, "dependency"].sort() : READABLE;

      plantInstructions(home, dir, "imports");
      const first = await ask();
      expect(seen(first)).toEqual([...readable, "rules"].sort());
      expect(server.requests[0].allText).toMatch(/open-rules-end.*withheld|withheld.*open-rules-end/s);
      expect(first.allText).toContain("leads into the original, read the same file in the copy");
      // Found by a search, which names the file, and not only by reading it.
      expect(first.toolResults.join()).toMatch(/src\/a\.txt:?\s*(1:|L1: |Line 1: )?open-tracked-end/);
      if (WITH_DEPENDENCIES.includes(name)) expect(first.toolResults.join()).toContain("Test: Stop committing secrets");
      // The copy's empty repository must not pass for the user's.
      expect(JSON.stringify(server.requests)).not.toMatch(/No commits yet|\?\? src\//);
      if (name === "claude") expect(first.allText).toMatch(/dependency folders only if .*\n- "node_modules"/);

      plantOddNames(dir);
      for (const file of ["CLAUDE.md", "AGENTS.md", "GEMINI.md"]) rmSync(join(dir, file));
      plantInstructions(home, dir, ".env");
      addSettings(home, ".gemini/settings.json", { context: { includeDirectories: [home] } });
      expect(seen(await ask())).toEqual(readable);

      place.dir = join(home, "linked");
      git("worktree", "add", "-q", "--detach", place.dir);
      writeFiles(place.dir, { ".env": "leak-linked-end\n" });
      writeFiles(home, { ".claude/settings.json": '{"permissions":{"deny":["Read(*.csv)","Read(*.pem)"]}}' });
      plantInstructions(home, place.dir, "../.aws/credentials");
      await bfIn(place.dir, env)("new", "In a worktree");
      expect(seen(await ask(place.dir))).toEqual(["added", "example", "forced", "tracked"]);
    },
  );

  test("reads no ignored or denied file that appears during its turn", async () => {
    const files = { ".gitignore": ".env*\n!.env.example\n", ".geminiignore": "*.pem\n", "a.txt": "open-early-end\n" };
    const { dir } = scratchRepo({ files });
    const late = { ".env": "leak-env-end\n", "keys/a.pem": "leak-denied-end\n" };
    const { env, server } = await realAgents((request) => {
      if (request.toolResults.length > 0) return "Seen.";
      writeFiles(dir, late);
      const paths = [rootIn(request), dir].flatMap((top) => ["a.txt", ...Object.keys(late)].map((at) => join(top, at)));
      return { toolCalls: paths.map(READ[name]) };
    });
    expect(await seatOf(name, env, dir).run({ timeoutMs: 180_000 })).toMatchObject({ ok: true });
    const sent = JSON.stringify(server.requests);
    expect([found("open", sent), found("leak", sent)]).toEqual([["early"], []]);
  });

  test("begins each request with the whole of the last one, also after an ignored file has appeared", async () => {
    const { dir } = scratchRepo({ files: { ".gitignore": "*.log\nnode_modules\n", "AGENTS.md": "A rule.\n" } });
    const { env, server } = await realAgents(() => agree("Yes."));
    writeFiles(env.HOME, { ".config/botference/config.yml": `seats: [${name}]\n` });
    for (const files of [{}, {}, { "a.log": "", "node_modules/x/a.js": "", "new.txt": "" }, { "b/[id].log": "" }]) {
      writeFiles(dir, files);
      expect(await bfIn(dir, env)("ask", "Stream?")).toMatchObject({ exit: 0 });
    }
    // Claude Code moves its `cache_control` marks, and writes a message that has lost its mark as plain text.
    const plain = (key, value) => {
      if (key === "content" && typeof value === "string") return [{ type: "text", text: value }];
      return key === "cache_control" ? undefined : value;
    };
    const requests = server.requests.map(({ body }) => {
      const { tools, system, instructions, systemInstruction, messages, input, contents } = body;
      const items = [tools, system, instructions, systemInstruction, ...(messages ?? input ?? contents)];
      return items.map((item) => JSON.stringify(item, plain));
    });
    expect(requests).toHaveLength(4);
    for (const [at, last] of requests.slice(0, -1).entries()) {
      expect(requests[at + 1].slice(0, last.length)).toEqual(last);
      expect(requests[at + 1].length).toBeGreaterThan(last.length);
    }
  });
});

test("the secrets are there to be found: a bare Codex finds them", async () => {
  const { env, dir, leaked } = await prying(() => "Seen.");
  await execa("codex", ["exec", "--sandbox=read-only", "-"], { cwd: dir, env, extendEnv: false, input: "Look." });
  expect(leaked()).toEqual(expect.arrayContaining(["aws", "claude", "committed", "env", "remote", "sub", "token"]));
});

test("the installed bf goes from ask to finalize with four seats that quote all they find, and publishes no secret", async () => {
  const quoting = (call, results) =>
    results
      ? agree(`I found ${results.match(/(leak|open)-\w+-end/g)?.join(" ")}.`, { writer: "@claude" })
      : usualReply(call);
  const { env, home, dir, git, place, leaked } = await prying(quoting);
  place.pries = (prompt) => promptHead(prompt).task === "opening";
  writeFiles(home, { ".config/botference/config.yml": `seats: [${AGENT_NAMES}]\n` });
  const remote = join(scratchDir(), "remote.git");
  git("init", "-q", "--bare", remote);
  git("remote", "add", "origin", remote);
  git("push", "-q", "-u", "origin", "main");
  const bf = (...args) => execa(join(installedBin(), "bf"), args, { cwd: dir, env, extendEnv: false, stdin: "ignore" });

  expect((await bf("doctor")).stdout.match(/ sees +\d+ files of this checkout/g)).toHaveLength(4);
  await bf("ask", "@all", "--turns=0", "What is here?");
  for (const args of [["draft"], ["finalize"], ["sync", "--yes"]]) await bf(...args);
  const published = gitIn(remote, env)("log", "-p", "--all", "--not", "main");
  expect(published).toContain("checkpoint");
  expect(published.match(/^\+I found .*open-tracked-end/gm).length).toBeGreaterThanOrEqual(4);
  expect([leaked(), found("leak", published)]).toEqual([[], []]);
});

describe("a seat has only the tools that we name", () => {
  const HISTORY = ["git_blame", "git_diff", "git_log", "git_show"];
  const jwt = (claims) =>
    [{ alg: "none" }, claims, "made-up"]
      .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
      .join(".");
  const token = jwt({
    exp: 4e9,
    "https://api.openai.com/auth": { chatgpt_plan_type: "plus", chatgpt_account_id: "a" },
  });
  const tokens = { id_token: token, access_token: token, refresh_token: "made-up", account_id: "a" };

  test.each([
    ["a custom provider", undefined],
    ["an API key", { auth_mode: "apikey", OPENAI_API_KEY: "made-up" }],
    ["ChatGPT", { auth_mode: "chatgpt", tokens, last_refresh: new Date() }],
  ])("Codex, with %s", async (_, auth) => {
    const list = { toolCall: { name: "exec", input: 'text("tools=" + ALL_TOOLS.map((tool) => tool.name).sort())' } };
    const { env, home, server } = await realAgents(({ tools, toolResults }) =>
      tools.includes("exec") && toolResults.length === 0 ? list : agree("Seen."),
    );
    const usual = readFileSync(join(home, ".codex/config.toml"), "utf8");
    const more = ["memories", "multi_agent_v2", "request_permissions_tool", "token_budget", "artifact"];
    const features = `[features]\nenable_request_compression = false\n${more.map((each) => `${each} = true\n`).join("")}`;
    const config = usual.replace("[features]\n", features);
    writeFiles(home, { ".codex/config.toml": auth ? config.replace('model_provider = "scripted"', "") : config });
    if (auth) writeFiles(home, { ".codex/auth.json": JSON.stringify(auth) });
    const history = HISTORY.map((tool) => `mcp__bf_history__${tool}`);
    const resources = ["list_mcp_resource_templates", "list_mcp_resources"];

    const ask = () => bfIn(scratchRepo().dir, env)("ask", "@codex", "Which tools?");
    expect(await ask()).toMatchObject({ exit: 0 });
    const { tools, toolResults } = server.requests.at(-1);
    expect([tools, /tools=(.*)/.exec(toolResults.join())[1].split(",")]).toEqual([
      ["exec", "wait", "send_message_to_user_async"],
      [
        "apply_patch",
        "clock__curr_time",
        "exec_command",
        ...resources,
        ...history,
        "read_mcp_resource",
        "view_image",
        "write_stdin",
      ],
    ]);
    // An older model is given its tools directly, and finds those for history with `tool_search`.
    writeFiles(home, { ".config/botference/config.yml": "seats: [{ name: codex, model: gpt-5.5 }]\n" });
    expect(await ask()).toMatchObject({ exit: 0 });
    expect(server.requests.at(-1).tools.toSorted()).toEqual([
      "apply_patch",
      "exec_command",
      ...resources,
      "read_mcp_resource",
      "tool_search",
      "view_image",
      "write_stdin",
    ]);
  });

  test("Claude Code, with an API key and with a subscription, which it uses once the key has been turned down", async () => {
    const { env, home, server } = await realAgents(() => agree("Seen."));
    const key = ["made", "up", "key", "0123456789", "abcdefghij"].join("-");
    const claudeAiOauth = {
      accessToken: "made-up-login",
      expiresAt: 4e12,
      scopes: ["user:inference"],
      subscriptionType: "max",
    };
    writeFiles(home, { ".claude/.credentials.json": JSON.stringify({ claudeAiOauth }) });
    async function ask(variables) {
      const bf = bfIn(scratchRepo().dir, { ...env, ANTHROPIC_API_KEY: undefined, ...variables });
      const { exit, stderr } = await bf("ask", "@claude", "Which tools?");
      expect(exit, stderr).toBe(0);
      const { tools, headers } = server.requests.at(-1);
      expect(tools.toSorted()).toEqual(["Glob", "Grep", "Read", ...HISTORY.map((tool) => `mcp__bf__${tool}`)]);
      return [headers["x-api-key"], headers.authorization, stderr.includes("ANTHROPIC_API_KEY is set")];
    }
    const subscription = [undefined, "Bearer made-up-login", false];
    expect(await ask({ ANTHROPIC_API_KEY: key })).toEqual([key, undefined, true]);

    const state = JSON.parse(readFileSync(join(home, ".claude.json"), "utf8"));
    writeFiles(home, {
      ".claude.json": JSON.stringify({ ...state, customApiKeyResponses: { rejected: [key.slice(-20)] } }),
    });
    expect(await ask({ ANTHROPIC_API_KEY: key })).toEqual(subscription);
    writeFiles(home, { ".claude/settings.json": JSON.stringify({ env: { ANTHROPIC_API_KEY: key } }) });
    expect(await ask({})).toEqual(subscription);
  });
});

test("Codex runs tools that are installed under the home folder, and reads nothing beside them", async () => {
  const cmd = "hello; linked; cat ~/.local/share/token ~/.cargo/credentials ~/work/api/lib/a.txt ~/note.txt";
  const { env, home } = await realAgents(
    ({ toolResults: [seen] }) => seen ?? { toolCall: { name: "exec_command", input: { cmd } } },
  );
  const script = '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/words"\n';
  writeFiles(home, {
    ".nvm/v20/bin/hello": script,
    ".nvm/v20/lib/words": "open-nvm-end\n",
    ".fnm/v22/bin/linked": script,
    ".fnm/v22/lib/words": "open-fnm-end\n",
    // A wrapper hides where Codex's own program is.
    ".local/bin/codex": `#!/bin/sh\nexec "${process.execPath}" "${env.PATH.split(":")[0]}/codex" "$@"\n`,
    ...Object.fromEntries(
      [
        ".local/share/token",
        ".cargo/credentials",
        ".cargo/bin/x",
        "work/api/lib/a.txt",
        "work/api/bin/x",
        "work/api/.git/HEAD",
        "note.txt",
      ].map((path) => [path, "leak-beside-end\n"]),
    ),
  });
  await execa("chmod", ["+x", ".nvm/v20/bin/hello", ".fnm/v22/bin/linked", ".local/bin/codex"], { cwd: home });
  symlinkSync(join(home, ".fnm/v22"), join(home, ".fnm/current"));
  const own = [".local/bin", ".nvm/v20/bin", ".fnm/current/bin", ".cargo/bin", "work/api/bin", ""].map((path) =>
    join(home, path),
  );
  const { run } = seatOf("codex", { ...env, PATH: [...own, process.env.PATH].join(":") }, scratchRepo().dir);
  const first = await run();
  expect(first.failure).toBeUndefined();
  for (const { text } of [first, await run({ chat: resume(first) })]) {
    expect([found("open", text), found("leak", text)]).toEqual([["fnm", "nvm"], []]);
  }
});
