// Windows cannot be run here. Its rules go by a path's form, so they are tried with its paths.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readRule } from "../../src/agents/claude/settings.ts";
import { readTrial, trialOf } from "../../src/agents/codex/trial.ts";
import { denyFrom } from "../../src/agents/denies.ts";
import { childEnvironment } from "../../src/agents/environment.ts";
import { allowedWithin } from "../../src/agents/gemini/policy.ts";
import { bashBesideGit, slashed, withCapitalDrive } from "../../src/base/windows.ts";
import { writeCopy } from "../../src/setup/plugin/copy.ts";
import { PACKAGE_ROOT } from "../support/council.ts";
import { scratchDir } from "../support/scratch.ts";

test("a path has one spelling, and a POSIX name keeps its backslash", () => {
  expect(["c:\\app\\.git", "C:\\app", "/c:/app"].map(withCapitalDrive)).toEqual([
    "C:\\app\\.git",
    "C:\\app",
    "/c:/app",
  ]);
  expect(["c:\\app\\a", "\\\\nas\\app", "/app/a\\b"].map(slashed)).toEqual(["C:/app/a", "//nas/app", "/app/a\\b"]);
});

test("Claude Code is given a drive as a folder", () => {
  for (const path of ["Z:\\my app\\[id]\\.env", "z:/my app/[id]/.env"]) {
    expect(readRule(path)).toBe("Read(//z/my app/\\[id\\]/.env)");
  }
});

test.each([
  ["/", "//c/Users/me/keys/**"],
  ["/", "//**/keys/*.pem"],
  ["/", "C:/Users/me/keys"],
  ["/", "c:\\Users\\me\\keys"],
  ["C:\\Users\\me", "/keys/*.pem"],
  ["c:\\Users\\me\\app", "../keys"],
])("a deny from %s of %s binds every seat", (folder, pattern) => {
  const deny = denyFrom(folder, pattern);
  expect(["C:/Users/me/keys/a.pem", "C:/Users/me/app/a.pem"].map((path) => deny(path, ""))).toEqual([true, false]);
});

test.each([
  [
    "C:/app",
    ["C:\\app\\src\\a.ts", "C:/app/src/a.ts", "C:/app"],
    ["C:\\app\\..\\a", "C:/app/..\\a", "C:\\app\\..", "C:\\apple", "D:\\app"],
  ],
  ["/app", ["/app/src/a.ts", "/app"], ["/app/../a", "/app/..", "/app/a\\..\\..", "/apple", "/app/%2e%2e"]],
])("Gemini's policy keeps reads within %s", (root, inside, outside) => {
  const rules = allowedWithin([root], ["read_file"]).sort((a, b) => b.priority - a.priority);
  const isAllowed = (path) =>
    rules.find(({ argsPattern }) => new RegExp(argsPattern).test(`{\0"file_path":${JSON.stringify(path)}\0}`))
      ?.decision === "allow";
  expect([...inside, ...outside].filter(isAllowed)).toEqual(inside);
});

test("Git's bash is found from any of its git.exe", () => {
  for (const git of ["cmd", "bin", "mingw64\\bin"]) {
    expect(bashBesideGit(`C:\\Program Files\\Git\\${git}\\git.exe`)).toContain("C:\\Program Files\\Git\\bin\\bash.exe");
  }
});

test("a seat has PATH where Windows wrote Path", () => {
  expect(childEnvironment({ Path: "C:\\bin;D:\\bin" })).toMatchObject({ PATH: "C:\\bin;D:\\bin" });
  expect(childEnvironment({ Path: "other", PATH: "/bin" })).toMatchObject({ Path: "other", PATH: "/bin" });
});

test("Codex's hook has a form for PowerShell 5.1, which has no ||", () => {
  const folder = scratchDir();
  writeCopy(PACKAGE_ROOT, folder, ["C:\\Program Files\\node.exe", "C:\\Bob's $bf\\bf.js"], []);
  const { hooks } = JSON.parse(readFileSync(join(folder, "src/plugin/hooks/codex.json"), "utf8"));
  const commands = Object.values(hooks).flatMap((groups) =>
    groups.flatMap((group) => group.hooks.map((hook) => hook.commandWindows)),
  );
  expect(commands[0]).toContain("& 'C:\\Program Files\\node.exe' 'C:\\Bob''s $bf\\bf.js' hook plan; if (-not $?) {");
  for (const command of commands) expect(command).not.toMatch(/\|\||&&/);
});

test("Codex's profile is tried with PowerShell, where a path stays text", () => {
  const [program, ...args] = trialOf("C:/Bob's $app/a.ts", ["C:\\cache\\outside"], ["rg"]);
  expect([program, args.at(-1)]).toEqual([
    "powershell.exe",
    expect.stringContaining("-LiteralPath 'C:/Bob''s $app/a.ts'"),
  ]);
  expect(readTrial({ stdout: "started\r\nreadable\r\n", stderr: "" })).toMatchObject({
    started: true,
    fault: undefined,
  });
  expect(readTrial({ stdout: "started\r\nreadable\r\nopen C:\\a\r\n", stderr: "" }).fault).toBe("it could read C:\\a");
});
