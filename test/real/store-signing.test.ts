// Needs ssh-keygen, and util-linux's `script` for a terminal.
import { execFileSync, spawn } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { expectExactSession, started, until, workerScript, workers } from "../git/support.ts";
import { scratchRepo } from "../support/scratch.ts";

function signWithSsh({ top, git }, passphrase = "") {
  const key = join(top, "key");
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", passphrase, "-f", key]);
  writeFileSync(join(top, "signers"), `test@example.invalid ${readFileSync(`${key}.pub`, "utf8")}`);
  git("config", "gpg.format", "ssh");
  git("config", "user.signingKey", key);
  git("config", "gpg.ssh.allowedSignersFile", join(top, "signers"));
  git("config", "commit.gpgsign", "yes");
}

const lastCommit = ({ git }) => git("log", "-1", "--format=%G? %B", "plan/topic");
const SIGNED_TURN = "G claude: turn 1\n\nBotference-Session: topic\n";

test.each(["sha1", "sha256"])("commits are signed in a %s repository", async (format) => {
  const place = scratchRepo({ init: [`--object-format=${format}`] });
  signWithSsh(place);
  await expectExactSession(place);
  expect(place.git("log", "--format=%G?", "main..plan/topic")).toBe("G\nG");
  expect(lastCommit(place)).toBe(SIGNED_TURN);
});

test("the signer can ask for its passphrase on the terminal", async () => {
  const place = await started();
  signWithSsh(place, "three plain words");
  const command = `'${process.execPath}' '${workerScript()}' append . 1 1`;
  // With a display, ssh-keygen would rather open a window. This program stands in for a desktop that has none to open.
  const env = { ...place.env, DISPLAY: "none", SSH_ASKPASS: "/bin/false" };
  const terminal = spawn("script", ["-qec", command, "/dev/null"], { cwd: place.dir, env });
  onTestFinished(() => void terminal.kill());
  terminal.stdout.on("data", (text) => `${text}`.includes("passphrase") && terminal.stdin.write("three plain words\n"));
  expect(await new Promise((resolve) => terminal.on("close", resolve))).toBe(0);
  expect(lastCommit(place)).toBe(SIGNED_TURN);
});

test("a Ctrl-C that stops the signer does not lose the commit", async () => {
  const place = await started();
  signWithSsh(place);
  const [signer, asked] = [join(place.top, "signer"), join(place.top, "asked")];
  const slowOnce = `[ -e '${asked}' ] || { : > '${asked}'; exec sleep 60; }`;
  writeFileSync(signer, `#!/bin/sh\n${slowOnce}\nexec ssh-keygen "$@"\n`, { mode: 0o755 });
  place.git("config", "gpg.ssh.program", signer);
  const worker = workers(place)("append", 1, 1);
  await until(() => existsSync(asked));
  process.kill(-worker.child.pid, "SIGINT");
  expect(await worker.done).toEqual({ status: 0, stdout: "1\n", stderr: "" });
  expect(lastCommit(place)).toBe(SIGNED_TURN);
});
