// What the two test forges share: finding gh and gitea, and working in a clone as one of the accounts.
import { mkdtempSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import which from "which";
import { chooseForge } from "../../../src/forge/choose.ts";
import { gitIn, writeFiles } from "../../support/scratch.ts";

const TOOLS = fileURLToPath(new URL("../../../.scratch/tools/bin", import.meta.url));

/** The accounts on both forges. In a repository from `addRepo`, the first two can push and `reader` can only read. */
export const ACCOUNTS = ["author", "reviewer", "reader", "stranger"];

export function findTool(name) {
  const found = which.sync(name, { path: [TOOLS, process.env.PATH].join(delimiter), nothrow: true });
  if (found) return found;
  throw new Error(`${name} is missing. Run: bash test/real/install-tools.sh`);
}

/** A fresh clone that pushes as `login`. Its `env` is all that `bf` needs to reach the forge as that account. */
export function cloneAs(site, login, repo) {
  const dir = mkdtempSync(join(site.dir, "clone-"));
  const env = site.env(login);
  const git = gitIn(dir, env);
  git("clone", "-q", site.remote(repo), ".");
  return { dir, env, git };
}

/** Commits `files` on a branch, new or not, and pushes. An accepted suggestion is such a commit by a reviewer. */
export function pushAs(site, login, repo, branch, files, message = "Change files") {
  const { dir, git } = cloneAs(site, login, repo);
  const exists = git("branch", "-r", "--list", `origin/${branch}`) !== "";
  git("checkout", "-q", "-B", branch, ...(exists ? [`origin/${branch}`] : []));
  writeFiles(dir, files);
  git("add", "-A");
  git("commit", "-qm", message);
  git("push", "-q", "origin", branch);
  return git("rev-parse", "HEAD");
}

/** The adapter for a repository, chosen as a command would choose it. */
export async function forgeAs(site, login, repo, options = {}) {
  const choice = await chooseForge({ url: site.remote(repo), forges: {}, env: site.env(login), ...options });
  if (!choice.forge) throw new Error(choice.reason);
  return choice.forge;
}
