import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tasksIn } from "../../../src/plan/read.ts";
import { portableCommand, withoutLocalPaths, withPortableCommands } from "../../../src/session/journal/local-paths.ts";
import { scratchRepo, writeFiles } from "../../support/scratch.ts";

const ADA = { root: "/Users/ada/shop", home: "/Users/ada" };

test.each([
  ["cd /Users/ada/shop && cc -I/Users/ada/shop/include", "cd . && cc -I./include"],
  ['{"log":"a\\n/Users/ada/shop/a.ts:3", "npm":"/Users/ada/.npm"}', '{"log":"a\\n./a.ts:3", "npm":"~/.npm"}'],
  ["at f (file:///Users/ada/shop/a.js:1:2) in /Users/ada.", "at f (./a.js:1:2) in ~."],
  ["PATH=/bin:/Users/ada/bin /Users/ada/shop-2/x", "PATH=/bin:~/bin ~/shop-2/x"],
  ["/Users/adam /Users/ada.b /backup/Users/ada https://a.example/Users/ada", undefined],
])("words lose the local folders: %s", (text, expected = text) => {
  expect(withoutLocalPaths(text, ADA)).toBe(expected);
});

test.each([
  ["/app", "/root"],
  ["/usr/src/app", "/home/node"],
  ["/home/ubuntu/app", "/home/ubuntu"],
])("%s and %s may be a container's, and stay", (root, home) => {
  const text = `WORKDIR ${root}\nRUN ls ${home}/.cache`;
  expect([withoutLocalPaths(text, { root, home }), portableCommand(text, { root, home })]).toEqual([text, text]);
});

test("a portable command prints what the original does, from a package's folder", () => {
  const { dir, env } = scratchRepo({ files: { "web/a.txt": "web\n", "a.txt": "root\n" } });
  writeFiles(env.HOME, { "b.txt": "home\n" });
  const run = (command) => execFileSync("bash", ["-ec", command], { cwd: join(dir, "web"), env, encoding: "utf8" });
  for (const command of [
    `cat ${dir}/a.txt "${dir}/a.txt" '${dir}/a.txt' ${env.HOME}/b.txt`,
    `cd / && echo --file=${dir} '$x ${env.HOME} ${dir}' "${dir}"`,
    `# don't stop\ncd ${dir}\ncat a.txt - <<EOF\n${env.HOME}/x\nEOF\nsh -c 'cat ${env.HOME}/b.txt'`,
  ]) {
    const portable = portableCommand(command, { root: dir, home: env.HOME });
    for (const folder of [dir, env.HOME]) expect(portable).not.toContain(folder);
    expect(run(portable)).toBe(run(command));
  }
});

test("a path that no variable can stand for is masked, so the command is not run with another meaning", () => {
  const command = "python3 - <<'EOF'\nopen('/Users/ada/shop/a.txt')\nEOF";
  expect(portableCommand(command, { root: "/Users/ada/shop", home: "/Users/ada" })).toContain(
    "open('[masked: local folder]/a.txt')",
  );
});

test.each([
  "- [ ] T1. Do it.\n  - Verify: `/Users/ada/shop/check.sh`",
  "- [ ] T1. Do it.\n  - Verify: `/Users/ada/bin/lint src` passes\n- [ ] T2. More.\n  - Verify: `cd /Users/ada/shop && make` passes",
  "- [ ] T1. Do it.\r\n  - Verify:\r\n    ```sh\r\n    $ set -u\r\n    $ sh /Users/ada/shop/a.sh\r\n    ```",
  '<tasks>\n<task type="auto">\n<name>Task 1: Do it</name>\n<verify><automated>cd /Users/ada/shop &amp;&amp; make</automated></verify>\n</task>\n</tasks>',
])("a plan's commands are still its commands: %s", (tasks) => {
  const commandsIn = (text) =>
    tasksIn(text).flatMap(({ checks }) => checks.flatMap(({ kind, text }) => (kind === "command" ? text : [])));
  const plan = `# Plan\n\n## Tasks\n\n${tasks}\n`;
  const portable = withPortableCommands(plan, commandsIn(plan), ADA);
  expect(portable).not.toContain("ada");
  expect(commandsIn(portable)).toEqual(commandsIn(plan).map((command) => portableCommand(command, ADA)));
});
