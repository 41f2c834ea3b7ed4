import { expect, test } from "vitest";
import { bfIn, council } from "../support/council.ts";
import { fakeClis } from "../support/fake-cli.ts";
import { writeFiles } from "../support/scratch.ts";

test("doctor reports each CLI, and fails when no seat can speak", async () => {
  const { dir, env } = council();
  const states = async (changes) => {
    const { stdout, exit } = await bfIn(dir, changes)("doctor", "--json");
    return { exit, ...Object.fromEntries(JSON.parse(stdout).checks.map(({ name, state }) => [name, state])) };
  };
  const healthy = { exit: 0, git: "ok", identity: "ok", claude: "ok", "claude login": "ok", codex: "ok" };
  expect(await states(fakeClis("() => 'unused'", { env }).env)).toMatchObject(healthy);
  const query = ({ agent, command }) =>
    agent === "claude" && command === "login" ? { stdout: '{"loggedIn": false}' } : undefined;
  const loggedOut = fakeClis("() => 'unused'", { env, query }).env;
  expect(await bfIn(dir, loggedOut)("doctor")).toMatchObject({
    exit: 1,
    stdout: expect.stringMatching(/error +claude login.*list only @codex/s),
  });
  writeFiles(env.HOME, {
    ".config/botference/config.yml": "executables: { claude: /none/claude, codex: /none/codex }\n",
  });
  expect(await states(env)).toMatchObject({ exit: 1, claude: "warning", codex: "warning", seats: "error" });
});
