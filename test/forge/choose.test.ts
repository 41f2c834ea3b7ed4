import { chmodSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { expect, test } from "vitest";
import which from "which";
import { chooseForge } from "../../src/forge/choose.ts";
import { parseRemote } from "../../src/forge/remote.ts";
import { scratchDir, writeFiles } from "../support/scratch.ts";

// With an empty folder as PATH there is no gh, and no test here makes a request.
const choose = (url, forges = {}) => chooseForge({ url, forges, env: { PATH: scratchDir(), GITEA_TOKEN: "made-up" } });
const linkOf = async (url, forges) => (await choose(url, forges)).forge?.commitUrl("c");
const SECRET = ["hunter", "two"].join("");

test.each([
  ["https://Forge.invalid/o/r.git", "https://forge.invalid"],
  ["https://forge.invalid:8443/git/sub/o/r/\n", "https://forge.invalid:8443/git/sub"],
  [`https://me:${SECRET}@forge.invalid/o/r`, "https://forge.invalid"],
  ["ssh://git@forge.invalid:2222/o/r.git", "https://forge.invalid"],
  ["git@Forge.invalid:o/r.git", "https://forge.invalid"],
  ["forge.invalid:/o/r", "https://forge.invalid"],
  ["http://[::1]:3000/o/r.git", "http://[::1]:3000"],
])("%j is o/r at %s", (url, site) => {
  expect(parseRemote(url)).toMatchObject({ site, repository: "o/r" });
});

test.each([
  "",
  "/srv/o/r.git",
  "../o/r",
  "./a:o/r",
  "C:/o/r",
  "file:///o/r",
  "ext::ssh o/r",
  "https://forge.invalid/r",
  "host:o/.git",
])("%j names no repository on a forge", (url) => expect(parseRemote(url)).toBeUndefined());

test.each([
  `https://me:${SECRET}@forge.invalid/o/r`,
  `https://${SECRET}@github.com/o/r`,
  `https://${SECRET}/x@forge.invalid/o/r`,
  `https://${SECRET}/o/r#@forge.invalid/o/r`,
  `me:${SECRET}@forge.invalid:o/r`,
])("credentials in a URL are never repeated (%#)", async (url) => {
  const choice = await choose(url);
  expect(inspect([choice, choice.forge?.commitUrl("c")], { depth: 9 })).not.toContain(SECRET);
});

test("well-known hosts need no config", async () => {
  expect(await linkOf("ssh://git@ssh.github.com:443/o/r.git")).toBe("https://github.com/o/r/commit/c");
  expect((await choose("git@github.com:o/r.git")).forge.type).toBe("github");
  expect((await choose("git@codeberg.org:o/r.git")).forge.type).toBe("gitea");
});

test("an SSH alias leads to the forge of its real host, and gh is asked about that host by name", async () => {
  const dir = scratchDir();
  // ssh finds its config by the account's home, whatever HOME says. This gh is like 2.23: it ignores GH_HOST.
  writeFiles(dir, {
    config:
      "Host GH-Work\n  HostName ssh.github.com\nHost tea\n  HostName work.invalid\nHost lab\n  HostName lab.invalid\n",
    ssh: `#!/bin/sh\nexec '${which.sync("ssh")}' -F '${dir}/config' "$@"\n`,
    gh: '#!/bin/sh\ncase "$3" in "" | *=github.com) exit 0 ;; *) exit 1 ;; esac\n',
  });
  for (const program of ["ssh", "gh"]) chmodSync(join(dir, program), 0o755);
  const via = (url) => chooseForge({ url, forges: { "work.invalid": { type: "gitea" } }, env: { PATH: dir } });
  expect((await via("git@GH-Work:team/app.git")).forge.commitUrl("c")).toBe("https://github.com/team/app/commit/c");
  expect((await via("ssh://git@tea:2222/o/r")).forge.commitUrl("c")).toBe("https://work.invalid/o/r/commit/c");
  expect((await via("lab:o/r")).reason).toContain("which forge lab.invalid runs");
  expect((await via("https://tea/o/r")).forge).toBeUndefined();
});

test("GITEA_TOKEN is for no host that the user has not named", async () => {
  expect(await choose("https://github.com.invalid/o/r")).toEqual({
    reason: expect.stringContaining("github.com.invalid"),
    hint: expect.stringContaining("type: gitea"),
  });
  expect(await linkOf("https://codeberg.org/o/r", { "work.invalid": { type: "gitea" } })).toBeUndefined();
  expect(await linkOf("constructor:o/r")).toBeUndefined();
});

test("the user's config names a host's forge and address", async () => {
  const forges = {
    "Work.invalid": { type: "gitea", url: "https://work.invalid:3000/git/" },
    "work.invalid:8443": { type: "gitea" },
    alias: { type: "github", url: "https://github.com" },
  };
  expect(await linkOf("git@work.invalid:o/r.git", forges)).toBe("https://work.invalid:3000/git/o/r/commit/c");
  expect(await linkOf("https://work.invalid:8443/o/r", forges)).toBe("https://work.invalid:8443/o/r/commit/c");
  expect(await linkOf("alias:o/r", forges)).toBe("https://github.com/o/r/commit/c");
  await expect(choose("alias:o/r", { alias: { type: "gitea", url: "ftp://x" } })).rejects.toMatchObject({
    code: "forge-url",
  });
});

test("plain HTTP to another machine must be asked for", async () => {
  const url = "http://lan.invalid/o/r";
  await expect(choose(url, { "lan.invalid": { type: "gitea" } })).rejects.toMatchObject({ code: "forge-url" });
  expect(await linkOf(url, { "lan.invalid": { type: "gitea", url: "http://lan.invalid" } })).toBe(`${url}/commit/c`);
});

test("a link to a file is safe in Markdown", async () => {
  const { forge } = await choose("git@github.com:o/r.git");
  expect(forge.fileUrl({ branch: "plan/a#1" }, "a (b).md")).toBe(
    "https://github.com/o/r/blob/plan/a%231/a%20%28b%29.md",
  );
});

test("GitHub without gh says how to get it", async () => {
  const { forge } = await choose("gh.invalid:o/r", { "gh.invalid": { type: "github" } });
  await expect(forge.whoAmI()).rejects.toMatchObject({ code: "no-gh", hint: expect.stringContaining("Install") });
});
