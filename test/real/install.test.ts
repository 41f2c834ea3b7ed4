import { spawnSync } from "node:child_process";
import { readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cleanEnv, scratchDir } from "../support/scratch.ts";
import { installedBin, installInto } from "./support/install.ts";

const { version } = JSON.parse(readFileSync(join(import.meta.dirname, "../../package.json"), "utf8"));

function run(bin, name, ...args) {
  const cwd = scratchDir();
  const env = { ...cleanEnv(join(cwd, "home")), TMPDIR: cwd };
  const { status, stdout, stderr, error } = spawnSync(join(bin, name), args, { cwd, env, encoding: "utf8" });
  expect(status, `${name} ${args.join(" ")}: ${error ?? stderr + stdout}`).toBe(0);
  return stdout;
}

// The prefix is outside the checkout, so that a dependency which is not declared cannot be found in it.
test.each(["tarball", "git"])("both commands run after a global install from a %s source", (route) => {
  const prefix = scratchDir();
  const bin = installInto(prefix, route);
  for (const name of ["bf", "botference"]) {
    expect(realpathSync(join(bin, name))).toBe(join(prefix, "lib/node_modules/botference/bin/bf.js"));
    expect(run(bin, name, "--version")).toContain(version);
    expect(run(bin, name, "--help")).toMatch(/\bask\b.*\bdraft\b/s);
    expect(run(bin, name, "demo")).toContain("finalize");
  }
});

test("the install that other tests share is made once", () => {
  const bin = installedBin();
  expect(run(bin, "bf", "--version")).toContain(version);
  expect(installedBin()).toBe(bin);
});
