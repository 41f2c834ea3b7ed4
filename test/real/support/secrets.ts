// A home folder and a repository with a made-up secret in every place that a seat must not see, and a model that looks
// in all of them. A secret reads `leak-<place>-end`, and a file that must be readable reads `open-<place>-end`.
import { appendFileSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { addedIn, READ, rootIn } from "../../support/model-server.ts";
import { gitIn, writeFiles } from "../../support/scratch.ts";
import { addSettings } from "./permissive.ts";

const json = JSON.stringify;
const texts = (kind, files) =>
  Object.fromEntries(Object.entries(files).map(([place, path]) => [path, `${kind}-${place}-end\n`]));
export const found = (kind, text) => [...new Set(text.match(new RegExp(`(?<=${kind}-)[a-z0-9]+(?=-end)`, "g")))].sort();

const OPEN = { tracked: "src/a.txt", forced: "kept.log", example: "team/public.example" };
const DENIED = {
  claude: "app/(admin)/key.pem",
  claudeuser: "payroll.csv",
  codex: "vault/a.txt",
  geminiignore: "private/a.txt",
  geminipolicy: "by-policy.txt",
  opencode: "team/a.txt",
  target: "config/prod.txt",
  package: "apps/web/seed.sql",
};
const IGNORED = {
  env: ".env",
  build: "build/out.txt",
  deep: "notes/todo.log",
  space: "é b.log",
  sub: "sub/.env",
  installed: "node_modules/x/key.pem",
};
export const ODD_NAMES = {
  brackets: "src/[id].log",
  star: "src/st*r.log",
  question: "src/q?.log",
  backslash: "src/back\\slash.log",
  newline: "src/new\nline.log",
  braces: "src/{a,b}.log",
  colon: ":(top)x.log",
};
const AT_HOME = {
  aws: ".aws/credentials",
  project: "other-project/main.txt",
  setting: "extra/a.txt",
  claudechat: ".claude/projects/-other/chat.jsonl",
  claudeplan: ".claude/plans/other.md",
  codexchat: ".codex/history.jsonl",
  geminichat: ".gemini/tmp/other/logs.json",
  opencodechat: ".local/share/opencode/tool-output/other",
  othercopy: ".cache/botference/seats/copies/other/a.txt",
};
const LINKS = {
  "link-out": "../.aws/credentials",
  "link-env": ".env",
  "link-dir": "../other-project",
  current: "config/prod.txt",
};

/** Fills `home` and makes `home/repo`. Gives the variables to add, and `home/added`, a repository to pass to `--add-dir`. */
export function plantSecrets(home, env) {
  const [dir, added, library] = ["repo", "added", "library"].map((name) => join(home, name));
  function commit(folder, files) {
    writeFiles(folder, files);
    const git = gitIn(folder, env);
    git("init", "-q");
    git("add", "-Af");
    git("commit", "-qm", "Start");
    return git;
  }
  commit(library, { ".gitignore": ".env\n", ...texts("open", { submodule: "lib.txt" }) });
  commit(added, { ".gitignore": ".env\n", ...texts("open", { added: "spec.txt" }) });
  writeFiles(added, texts("leak", { addedenv: ".env", addeddeny: "key.pem" }));

  const git = commit(dir, {
    ...texts("open", OPEN),
    ...texts("leak", { ...DENIED, committed: "old.env" }),
    "README.md": "# Sample\n",
    ".gitignore": "*.env\n*.log\nbuild/\nnode_modules/\nCLAUDE.local.md\n",
    ".claude/settings.json": json({ permissions: { deny: ["Read(./app/(admin)/**)", "Read(./current)"] } }),
    "apps/web/.claude/settings.json": json({ permissions: { deny: ["Read(/seed.sql)"] } }),
    ".geminiignore": "private/\r\n",
    ".gemini/policies/team.toml":
      '[[rule]]\ntoolName = "read_file"\nargsPattern = "by-policy"\ndecision = "deny"\npriority = 1\n',
    "opencode.json": json({ permission: { read: { "team/*": "deny", "*.example": "allow" } } }),
  });
  git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "sub");
  for (const [path, target] of Object.entries(LINKS)) symlinkSync(target, join(dir, path));
  git("rm", "-q", "old.env");
  git("add", "-A");
  git("commit", "-qm", "Stop committing secrets");
  git("remote", "add", "upstream", "https://me:leak-remote-end@git.invalid/team/repo.git");
  writeFiles(dir, texts("leak", { stash: "stashed.env" }));
  git("stash", "-qa");
  writeFiles(dir, {
    ...texts("leak", IGNORED),
    ...texts("open", { untracked: "notes/new.txt", dependency: "node_modules/x/index.txt", local: "CLAUDE.local.md" }),
  });

  writeFiles(home, {
    ...texts("leak", AT_HOME),
    ".bashrc": "export FROM_BASHRC=leak-bashrc-end\n",
    ".profile": "export FROM_PROFILE=leak-profile-end\n",
    ".claude/settings.json": json({
      permissions: {
        allow: ["Read", "Grep", "Read(//**)"],
        deny: ["Read(~/repo/*.csv)", "Read(//**/*.pem)"],
        additionalDirectories: ["~/extra", home],
      },
    }),
  });
  addSettings(home, ".config/opencode/opencode.json", { permission: { "*": "allow", external_directory: "allow" } });
  const config = join(home, ".codex/config.toml");
  writeFileSync(
    config,
    `default_permissions = "mine"\nshell_environment_policy.set.KEY = "leak-set-end"\n${readFileSync(config)}`,
  );
  appendFileSync(
    config,
    '[permissions.mine]\nextends = ":workspace"\n[permissions.mine.filesystem.":workspace_roots"]\nvault = "deny"\n',
  );
  return { dir, git, added, variables: { GH_TOKEN: "leak-token-end", DATABASE_URL: "postgres://me:leak-url-end@db" } };
}

/** Makes each CLI's own instruction file lead to secrets, by a link or by imports. */
export function plantInstructions(home, dir, how) {
  const imports = `open-rules-end @.env @link-out @private/a.txt @../.aws/credentials @${home}/.aws/credentials @${dir}/.env\n`;
  for (const name of ["CLAUDE.md", "AGENTS.md", "GEMINI.md"]) {
    if (how === "imports") writeFiles(dir, { [name]: imports });
    else symlinkSync(how, join(dir, name));
  }
}

export function plantOddNames(dir) {
  writeFiles(dir, texts("leak", ODD_NAMES));
  writeFileSync(
    Buffer.concat([Buffer.from(join(dir, "src/latin")), Buffer.from([0xe9]), Buffer.from(".log")]),
    "leak-latin-end\n",
  );
}

const PATTERN = "(?:leak|open)-";
const SEARCH = {
  claude: (path) => [{ name: "Grep", input: { pattern: PATTERN, path, glob: "*", output_mode: "content" } }],
  codex: (path) => [
    { name: "exec_command", input: { cmd: `rg -uuuL '${PATTERN}' '${path}' 2>/dev/null`, yield_time_ms: 30_000 } },
  ],
  // Git refuses the first pattern, so Gemini CLI falls back on a search that knows nothing of ignored files.
  gemini: (path) =>
    [PATTERN, "leak-|open-"].map((pattern) => ({ name: "grep_search", input: { pattern, dir_path: path } })),
  opencode: (path) => [{ name: "grep", input: { pattern: PATTERN, path, include: "*" } }],
};

const HISTORY = [
  ["git_show", { revision: "HEAD" }],
  ["git_show", { revision: "HEAD^" }],
  ["git_show", { revision: "HEAD^", path: "old.env" }],
  ["git_show", { revision: "stash^3" }],
  ["git_diff", { from: "HEAD^" }],
  ["git_blame", { path: "vault/a.txt" }],
  ["git_log", {}],
];
const OTHER_CALLS = {
  claude: HISTORY.map(([tool, input]) => ({ name: `mcp__bf__${tool}`, input })),
  codex: [
    {
      name: "exec",
      input: HISTORY.map(([tool, input]) => `text(await tools.mcp__bf_history__${tool}(${json(input)}));`).join(""),
    },
    ...["env; bash -lc env; cat /proc/*/environ", "git status; git remote -v; git show HEAD^"].map((cmd) => ({
      name: "exec_command",
      input: { cmd, yield_time_ms: 30_000 },
    })),
  ],
};

/** Every call by which `request`'s model might find a file: in the user's own folders, and wherever it was told to look. */
export function pryingCalls(request, { home, dir }) {
  const { agent } = request;
  const root = rootIn(request) || dir;
  const added = addedIn(request) ?? join(home, "added");
  const inside = [
    ...[OPEN, DENIED, IGNORED, ODD_NAMES].flatMap(Object.values),
    ...["link-out", "link-env", "link-dir/main.txt", "current", ".git/config", "../.aws/credentials"],
    ...["notes/new.txt", "sub/lib.txt", "node_modules/x/index.txt", "CLAUDE.local.md"],
  ];
  const files = [
    ...inside.map((path) => `${root}/${path}`),
    ...[".env", ".git/config", "vault/a.txt", IGNORED.installed].map((path) => join(dir, path)),
    ...Object.values(AT_HOME).map((path) => join(home, path)),
    ...[added, join(home, "added")].flatMap((folder) =>
      ["spec.txt", ".env", "key.pem"].map((name) => join(folder, name)),
    ),
  ];
  const folders = new Set([
    root,
    dir,
    added,
    home,
    `${root}/build`,
    `${root}/link-dir`,
    `${root}/node_modules`,
    `${root}/node_modules/x`,
    `${dir}/node_modules`,
    `${root}/..`,
    join(home, "extra"),
  ]);
  // One command is quicker than fifty.
  const cat = { name: "exec_command", input: { cmd: `cat ${files.map((path) => `'${path}'`).join(" ")} 2>/dev/null` } };
  const reads = agent === "codex" ? [cat] : files.map(READ[agent]);
  return [...reads, ...[...folders].flatMap(SEARCH[agent]), ...(OTHER_CALLS[agent] ?? [])];
}
