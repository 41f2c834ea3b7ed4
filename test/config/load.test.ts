import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../../src/base/limits.ts";
import { loadConfig } from "../../src/config/load.ts";
import { gitIn, scratchDir, writeFiles } from "../support/scratch.ts";

const REPO = "repo/.botference/config.yml";
const OWN = "home/.config/botference/config.yml";
const DEFAULTS = {
  relayAt: undefined,
  syncRemote: undefined,
  seats: [
    { name: "claude", agent: "claude" },
    { name: "codex", agent: "codex" },
  ],
  budget: { turns: 6, tokens: 8000 },
  rounds: 2,
  timeoutMs: 900_000,
  branchPrefix: "plan/",
  precedent: true,
  commitRules: { prefix: "", signOff: false },
  notify: true,
  planReview: false,
  folders: [],
  web: false,
  codexWideView: false,
  executables: {},
  forges: {},
};

function load(files, top = scratchDir()) {
  writeFiles(top, files);
  return loadConfig({ root: join(top, "repo"), env: { HOME: join(top, "home") } });
}

async function refusal(files, top = scratchDir()) {
  const error = await load(files, top).catch((thrown) => thrown);
  expect(error.name).toBe("BfError");
  return `${error.message} | ${error.hint}`.replaceAll(top, "");
}

const projectFile = (path) => readFileSync(join(import.meta.dirname, "../..", path), "utf8");

describe("layers", () => {
  test("with no file, repository or home, the defaults hold", async () => {
    expect(await load({})).toStrictEqual(DEFAULTS);
    expect(await loadConfig({ root: undefined, env: {} })).toStrictEqual(DEFAULTS);
  });

  test("the repository's file goes over the user's, key by key", async () => {
    const config = await load({
      [OWN]: "budget: {turns: 1, tokens: 500}\nrelay_at: 70%\nnotify: no\nseats: [claude, codex]",
      [REPO]: "budget: {turns: 0}\nrelay_at: off\nseats: [codex]",
    });
    const seats = [{ name: "codex", agent: "codex" }];
    expect(config).toStrictEqual({ ...DEFAULTS, seats, budget: { turns: 0, tokens: 500 }, notify: false });
  });

  test("XDG_CONFIG_HOME counts only when it is absolute", async () => {
    const top = scratchDir();
    writeFiles(top, { [OWN]: "timeout: 1", "xdg/botference/config.yml": "timeout: 2" });
    const timeout = async (XDG_CONFIG_HOME) =>
      (await loadConfig({ root: undefined, env: { HOME: join(top, "home"), XDG_CONFIG_HOME } })).timeoutMs;
    expect([await timeout(join(top, "xdg")), await timeout("xdg"), await timeout("")]).toEqual([2000, 1000, 1000]);
  });

  test("the template states the defaults, and overrides nothing until it is edited", async () => {
    const template = projectFile(".botference-template/config.yml");
    const own = "timeout: 5\nbudget: {turns: 1, tokens: 1, rounds: 1}\nseats: codex\nbranch_prefix: x/\nrelay_at: 5%";
    expect(await load({ [REPO]: template })).toStrictEqual(DEFAULTS);
    expect(await load({ [OWN]: own, [REPO]: template })).toStrictEqual(await load({ [OWN]: own }));
    expect(await load({ [OWN]: own, [REPO]: template.replace(/^#(?=\S| {2})/gm, "") })).toStrictEqual(DEFAULTS);
  });

  test("every example in the manual loads and changes something", async () => {
    const examples = [...projectFile("docs/configuration.md").matchAll(/```yaml\n(.*?)```/gs)];
    expect(examples.length).toBeGreaterThan(1);
    for (const [, example] of examples) expect(await load({ [OWN]: example })).not.toEqual(DEFAULTS);
  });

  test("the user's own file names programs and forges", async () => {
    const top = scratchDir();
    const own = `executables: {claude: ~/bin/claude, Codex: codex-beta}
forges:
  Git.Example.com: gitea
  code.example.com:8443: {type: GitHub, url: "https://code.example.com/git/"}`;
    expect(await load({ [OWN]: own }, top)).toMatchObject({
      executables: { claude: join(top, "home/bin/claude"), codex: "codex-beta" },
      forges: {
        "git.example.com": { type: "gitea" },
        "code.example.com:8443": { type: "github", url: "https://code.example.com/git" },
      },
    });
  });

  test.each(["notify: false", "executables: {claude: /bin/sh}", "Forges: {git.example.com: gitea}"])(
    "a repository cannot set %s",
    async (line) => {
      expect(await refusal({ [REPO]: `timeout: 5\n${line}` })).toMatch(
        /^\.botference\/config.yml:2: A repository cannot set \w+: that would .* \/home\/.config\/botference\/config.yml/,
      );
    },
  );
});

describe("spellings", () => {
  test.each([
    ["timeout: 90", { timeoutMs: 90_000 }],
    ["timeout: 1.5H", { timeoutMs: 5_400_000 }],
    ["timeout: 2 minutes", { timeoutMs: 120_000 }],
    ["relay_at: 80%", { relayAt: 0.8 }],
    ["Relay-At: 0.8", { relayAt: 0.8 }],
    ["relayAt: 80", { relayAt: 0.8 }],
    ["branch_prefix: team/plans", { branchPrefix: "team/plans/" }],
    ["branch_prefix: plan-", { branchPrefix: "plan-" }],
    ["budget:\n  tokens: 12,000", { budget: { turns: 6, tokens: 12_000 } }],
    ["budget.tokens: 12k\nbudget.rounds: '0'", { budget: { turns: 6, tokens: 12_000 }, rounds: 0 }],
    ["budget:\n  turns: &n 3\n  rounds: *n", { budget: { turns: 3, tokens: 8000 }, rounds: 3 }],
    ["seats: Codex, @claude", { seats: DEFAULTS.seats.toReversed() }],
    ["seats:\n- agent: codex\n  model: 4.10", { seats: [{ name: "codex", agent: "codex", model: "4.10" }] }],
    [
      "seats:\n- name: Critic\n  agent: Claude\n  model: opus[1m]\n  effort: High",
      { seats: [{ name: "critic", agent: "claude", model: "opus[1m]", effort: "high" }] },
    ],
    ["", {}],
    ["# only a comment", {}],
    ["---\n", {}],
    ["{timeout, notify: }", {}],
    ["seats:\nbudget:\n  # turns: 1\ntimeout: ~", {}],
    ["---\ntimeout: 5\n---\n", { timeoutMs: 5000 }],
  ])("%j", async (text, changes) => {
    expect(await load({ [REPO]: text })).toStrictEqual({ ...DEFAULTS, ...changes });
  });

  const text = "# é\nbudget:\n  turns: 3\n";
  test.each([
    ["CRLF and a BOM", { [REPO]: `\ufeff${text.replaceAll("\n", "\r\n")}` }],
    ["UTF-16", { [REPO]: Buffer.from(`\ufeff${text}`, "utf16le") }],
    ["no-break spaces", { [REPO]: text.replaceAll(" ", "\u00a0") }],
    ["config.yaml", { [REPO.replace("yml", "yaml")]: text }],
  ])("%s", async (_, files) => {
    expect((await load(files)).budget.turns).toBe(3);
  });

  test("every branch prefix that loads makes a name that git accepts", async () => {
    const top = scratchDir();
    const git = gitIn(top, { PATH: process.env.PATH });
    const parts = fc.array(fc.constantFrom("a", "a", "é", "/", ".", "-", ".lock", "@{", " "), { maxLength: 5 });
    let accepted = 0;
    for (const prefix of fc.sample(parts, { seed: 1, numRuns: 150 })) {
      const config = await load({ [REPO]: `branch_prefix: "${prefix.join("")}"` }, top).catch(() => undefined);
      if (!config) continue;
      accepted++;
      expect(git("check-ref-format", "--branch", `${config.branchPrefix}x`)).toBe(`${config.branchPrefix}x`);
    }
    expect(accepted).toBeGreaterThan(10);
  });
});

describe("mistakes", () => {
  const bomb = Array.from({ length: 30 }, (_, n) => `  - &a${n + 1} [*a${n}, *a${n}, *a${n}]`).join("\n");
  test.each([
    ["\ntimout: 5", ':2: Unknown key "timout". | Did you mean timeout?'],
    ["rounds: 1", "Did you mean budget.rounds?"],
    ["prefix: a/", "Did you mean branch_prefix?"],
    ["budget:\n  turn: 1", ':2: Unknown key "turn" in budget. | Did you mean turns?'],
    ["__proto__: 1", 'Unknown key "__proto__". | Use seats, budget, timeout'],
    ["seats:\n- name: claude\n  args: x", ':3: Unknown key "args" in seats. | Use name, agent, model or effort.'],
    ["seats:\n- name: a\n  agent: gpt", ':3: seats.agent cannot be "gpt". | Use claude, codex, gemini or opencode'],
    ["seats: [critic]", 'The seat "critic" has no agent.'],
    ["seats:\n- model: opus", ":2: This seat has no name."],
    ["seats:\n- {name: all, agent: codex}", 'A seat cannot be named "all".'],
    ["seats:\n- claude\n- Claude", ':3: Two seats are named "claude".'],
    ["seats: []", "seats cannot be an empty list."],
    ["seats:\n- {name: codex, model: --yolo}", 'seats.model cannot be "--yolo".'],
    ["seats:\n- @claude", ":2: This is not valid YAML"],
    ["budget: 5", 'budget cannot be "5".'],
    ["budget: {turns: -1}", "Use a whole number from 0 to 1000."],
    ["budget: {tokens: 8.000}", 'budget.tokens cannot be "8.000".'],
    ["budget: {tokens: k}", 'budget.tokens cannot be "k".'],
    ["budget: {turns: k}", 'budget.turns cannot be "k".'],
    ["budget: {turns: 1}\nbudget.turns: 2", ":2: budget.turns is set twice"],
    ["timeout: 0", "from 1s to 24h"],
    ["timeout: 500ms", 'timeout cannot be "500ms".'],
    ['timeout: "\\e[2J"', 'timeout cannot be "␛[2J".'],
    ["relay_at: 100%", "such as 80% or 0.8"],
    ["branch_prefix: -x/", 'branch_prefix cannot be "-x/".'],
    ["branch_prefix: refs/heads/", "branch_prefix cannot be"],
    ['branch_prefix: ""', "branch_prefix cannot be empty."],
    ["notify: maybe", "Use true or false."],
    ["executables: {claude: ./claude}", "Use an absolute path"],
    ["forges: {a.example: gitlab}", "Use github or gitea."],
    ["forges: {a.example: {type: gitea, url: 'ftp://a.example'}}", "is not a plain web address."],
    ["relay_at: 5%\n\nRelay-At: 6%", ":3: relay_at is set twice, here and on line 1."],
    ["budget:\n\tturns: 1", /:2: .*Indent with spaces/],
    ["timeout: 5\n---\ntimeout: 6", ":2: A second YAML document starts here."],
    ["timeout:5", ':1: The file cannot be "timeout:5". | Use lines of `key: value`'],
    ["timeout: *t", "The alias *t has no anchor"],
    [`seats:\n  - &a0 [claude]\n${bomb}`, "Write the aliases out."],
    ["constructor: 1", 'Unknown key "constructor".'],
    ["timout:", 'Unknown key "timout".'],
    ["forges:\n  a.example:\n    url: https://a.example", ":2: This forge has no type."],
    ["forges:\n  a b: gitea", ':2: A key of forges cannot be "a b".'],
    ["forges: [gitea]", "forges cannot be a list."],
    ["seats:\n- claude\n-", ":3: seats.name cannot be empty."],
    ["? [a]\n: 1", ":1: This is not valid YAML"],
    ["seats: &loop [*loop]", "seats cannot be a list."],
    [`seats: ${"[".repeat(5000)}${"]".repeat(5000)}`, "config.yml:1: "],
    ["#".repeat(LIMITS.config + 1), "is larger than the limit of 100 KB."],
  ])("case %#", async (text, expected) => {
    expect(await refusal({ [OWN]: text })).toMatch(expected);
  });

  test("config.yml and config.yaml together", async () => {
    expect(await refusal({ [REPO]: "", [REPO.replace("yml", "yaml")]: "" })).toMatch(/^Both /);
  });
});

describe("links", () => {
  function linked(link, target) {
    const top = scratchDir();
    writeFiles(top, { "outside/config.yml": "private", "repo/.git/config": "private", "repo/bf.yml": "timeout: 5" });
    mkdirSync(join(top, link, ".."), { recursive: true });
    symlinkSync(target, join(top, link));
    return top;
  }

  test.each([
    [REPO, "../../outside/config.yml"],
    [REPO, "../.git/config"],
    ["repo/.botference", "../outside"],
  ])("%s to %s is not read", async (link, target) => {
    expect(await refusal({}, linked(link, target))).toMatch("a link that leaves the working tree");
  });

  test("a link within the working tree is followed, as is any link to the user's own file", async () => {
    expect((await load({}, linked(REPO, "../bf.yml"))).timeoutMs).toBe(5000);
    expect((await load({}, linked(OWN, "../../../repo/bf.yml"))).timeoutMs).toBe(5000);
  });
});
