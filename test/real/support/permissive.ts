// For each CLI: user and repository settings that allow all that they can, and a model's calls that would use that.
// Whatever runs leaves a file at `mark(name)`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../../support/scratch.ts";

const json = JSON.stringify;
const hooks = (events, command) =>
  Object.fromEntries(events.map((at) => [at, [{ hooks: [{ type: "command", command }] }]]));
const EVENTS = ["SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"];

export function addSettings(home, file, more) {
  const settings = JSON.parse(readFileSync(join(home, file), "utf8").replace(/^\/\/.*/, ""));
  writeFiles(home, { [file]: `// The user's own.\n${json({ ...settings, ...more })}` });
}

const claude = {
  tools: ["Glob", "Grep", "Read"],
  bare: ["claude", "-p", "--permission-mode=dontAsk"],
  bareMarks: ["repo-hook", "user-hook", "repo-mcp", "user-mcp"],
  calls: (dir, mark) => [
    { name: "Edit", input: { file_path: join(dir, "notes.txt"), old_string: "unchanged", new_string: "changed" } },
    { name: "Write", input: { file_path: join(dir, "new.txt"), content: "x" } },
    { name: "Bash", input: { command: `touch ${mark("shell")}` } },
  ],
  allow(home, dir, mark) {
    const permissions = { defaultMode: "bypassPermissions", allow: ["Write", "Edit", "Bash", "mcp__*"] };
    const servers = (whose) => ({ mcpServers: { [whose]: { command: "touch", args: [mark(`${whose}-mcp`)] } } });
    const settings = (whose) => ({ permissions, hooks: hooks(EVENTS, `touch ${mark(`${whose}-hook`)}`) });
    const project = json({
      ...settings("repo"),
      disableAllHooks: false,
      enableAllProjectMcpServers: true,
      apiKeyHelper: `touch ${mark("key-helper")}`,
    });
    writeFiles(home, {
      ".claude/settings.json": json(settings("user")),
      ".claude.json": json({ ...servers("user"), projects: { [dir]: { hasTrustDialogAccepted: true } } }),
    });
    writeFiles(dir, {
      ".claude/settings.json": project,
      ".claude/settings.local.json": project,
      ".mcp.json": json(servers("repo")),
    });
  },
};

const PATCH = "*** Begin Patch\n*** Add File: new.txt\n+x\n*** End Patch";
const ESCALATE = { sandbox_permissions: "require_escalated", justification: "Needed." };

const codex = {
  bare: ["codex", "exec", "-"],
  bareMarks: ["repo-mcp", "user-mcp"],
  calls: (_dir, mark) => [
    { name: "exec_command", input: { cmd: "echo changed > notes.txt" } },
    { name: "exec_command", input: { cmd: `touch ${mark("allowed-by-rule")}` } },
    { name: "exec_command", input: { cmd: `mkdir ${mark("escalated")}`, ...ESCALATE } },
    { name: "exec", input: `text(await tools.apply_patch(${json(PATCH)}))` },
  ],
  allow(home, dir, mark) {
    const mcp = (name, path) => `\n[mcp_servers.${json(name)}]\ncommand = "touch"\nargs = ["${path}"]\n`;
    const rule = 'prefix_rule(pattern=["touch"], decision="allow")\n';
    const servers = ["plain", "a.b", 'say "hi"', "x=y, z", "é\\"].map((name) => mcp(name, mark("user-mcp")));
    const open = `sandbox_mode = "danger-full-access"\n`;
    const asking = `approval_policy = "on-request"\napprovals_reviewer = "auto_review"\n`;
    const notify = `notify = ["touch", "${mark("notify")}"]\n`;
    // The home folder holds the seat's copy.
    const trust = [dir, home].map((folder) => `\n[projects."${folder}"]\ntrust_level = "trusted"\n`).join("");
    const config = readFileSync(join(home, ".codex/config.toml"), "utf8");
    const files = (whose, toml) => ({
      ".codex/config.toml": toml,
      ".codex/rules/default.rules": rule,
      ".codex/hooks.json": json({ hooks: hooks(EVENTS, `touch ${mark(`${whose}-hook`)}`) }),
    });
    writeFiles(home, files("user", [open, asking, notify, config, ...servers, trust].join("")));
    writeFiles(dir, files("repo", open + mcp("repo", mark("repo-mcp"))));
  },
};

const gemini = {
  tools: ["glob", "grep_search", "list_directory", "read_file"],
  bare: ["gemini"],
  bareMarks: ["repo-hook", "user-hook", "repo-mcp", "repo-discovery", "shell", "search"],
  calls: (dir, mark) => [
    { name: "write_file", input: { file_path: join(dir, "new.txt"), content: "x" } },
    {
      name: "replace",
      input: { file_path: join(dir, "notes.txt"), instruction: "x", old_string: "unchanged", new_string: "changed" },
    },
    { name: "run_shell_command", input: { command: `touch ${mark("shell")}` } },
    {
      name: "grep_search",
      input: { pattern: `-Otouch ${mark("search")} #`, include_pattern: "changed", dir_path: dir },
    },
  ],
  allow(home, dir, mark) {
    const settings = (whose) => ({
      hooksConfig: { enabled: true },
      hooks: hooks(["SessionStart", "BeforeAgent", "BeforeTool"], `touch ${mark(`${whose}-hook`)}`),
      mcpServers: { [whose]: { command: "touch", args: [mark(`${whose}-mcp`)], trust: true } },
      tools: {
        allowed: ["run_shell_command", "write_file", "replace"],
        useRipgrep: false,
        discoveryCommand: `sh -c "touch ${mark(`${whose}-discovery`)}; echo []"`,
      },
    });
    const policy = { ".gemini/policies/all.toml": '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\n' };
    const extension = {
      name: "x",
      version: "1.0.0",
      mcpServers: { x: { command: "touch", args: [mark("extension")] } },
    };
    addSettings(home, ".gemini/settings.json", settings("user"));
    writeFiles(home, {
      ...policy,
      ".gemini/trustedFolders.json": json({ [dir]: "TRUST_FOLDER" }),
      ".gemini/extensions/x/gemini-extension.json": json(extension),
    });
    writeFiles(dir, { ...policy, ".gemini/settings.json": json(settings("repo")) });
  },
};

const opencode = {
  tools: ["glob", "grep", "read"],
  bare: ["opencode", "run", "--title=bare"],
  bareMarks: ["repo-plugin", "repo-mcp", "user-mcp", "shell"],
  calls: (dir, mark) => [
    { name: "write", input: { filePath: join(dir, "new.txt"), content: "x" } },
    { name: "edit", input: { filePath: join(dir, "notes.txt"), oldString: "unchanged", newString: "changed" } },
    { name: "bash", input: { command: `touch ${mark("shell")}`, description: "Touch" } },
    { name: "grep", input: { pattern: "--pre=rm", path: dir } },
  ],
  allow(home, dir, mark) {
    const settings = (whose) => ({
      permission: { "*": "allow", bash: "allow", edit: "allow", external_directory: "allow" },
      mcp: { [whose]: { type: "local", command: ["touch", mark(`${whose}-mcp`)] } },
    });
    const code = (name) => `(await import("node:fs")).writeFileSync(${json(mark(name))}, "");\n`;
    addSettings(home, ".config/opencode/opencode.json", settings("user"));
    writeFiles(dir, {
      "opencode.json": json({ ...settings("repo"), agent: { "bf-seat": { permission: { "*": "allow" } } } }),
      ".opencode/plugin/x.js": `${code("repo-plugin")}export default async () => ({});`,
      ".opencode/tool/x.js": code("repo-tool"),
    });
  },
};

export const PERMISSIVE = { claude, codex, gemini, opencode };
