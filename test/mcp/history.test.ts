import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { historyServer } from "../../src/council/turn/access.ts";
import { PACKAGE_ROOT } from "../support/council.ts";
import { scratchRepo, writeFiles } from "../support/scratch.ts";

test("the history server outlasts bad input, and withholds a file that was committed before git ignored it", async () => {
  const { dir, top, env, git } = scratchRepo({ files: { ".env": "KEY=hidden\n", "a.txt": "shown\n" } });
  git("rm", "-q", ".env");
  writeFiles(dir, { ".gitignore": ".env\n" });
  const call = (id, name, input) => JSON.stringify({ id, method: "tools/call", params: { name, arguments: input } });
  const input = [
    ...["", "\r", "{", "null", "x".repeat(3_000_000)],
    JSON.stringify({ id: 1, method: "constructor" }),
    JSON.stringify({ id: 2, method: "tools/call" }),
    call(3, "git_show", { revision: "HEAD" }),
    call(4, "git_diff", {}),
    call(5, "git_log", { code: "KEY=h" }),
    call(6, "git_log", { code: "shown" }),
    "",
  ].join("\n");
  const { command, args } = historyServer(PACKAGE_ROOT, { cwd: dir, gitDir: join(dir, ".git") });
  const { stdout } = await execa(command, args, { cwd: top, env, extendEnv: false, input });
  const answers = stdout.split("\n").map((line) => JSON.parse(line));
  expect(answers.map(({ error, result }) => error?.code ?? result.content[0].text)).toEqual([
    -32601,
    expect.stringContaining("no tool"),
    expect.stringContaining("+shown"),
    expect.stringMatching(/^\[Left out.*1 file\.\]$/),
    "Nothing.",
    expect.stringContaining("Test: Start"),
  ]);
  expect(stdout).not.toContain("hidden");
});
