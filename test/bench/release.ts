// The last release, to measure beside the working tree.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { installInto } from "../real/support/install.ts";

export const RELEASE = "1b5d67a";
const project = join(import.meta.dirname, "../..");

/** The path of the release's `bf`, packed from `git archive` and installed as the working tree is. Needs the history. */
export function releasedBf() {
  const prefix = join(project, ".scratch", `release-${RELEASE}`);
  if (!existsSync(prefix)) {
    mkdirSync(join(project, ".scratch"), { recursive: true });
    const draft = mkdtempSync(`${prefix}-`);
    try {
      const archive = execFileSync("git", ["archive", RELEASE], { cwd: project, maxBuffer: 1 << 28 });
      execFileSync("tar", ["-x", "-C", draft], { input: archive });
      const paths = readdirSync(draft, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => join(entry.parentPath, entry.name));
      const files = Object.fromEntries(paths.map((path) => [relative(draft, path), readFileSync(path)]));
      installInto(join(draft, "prefix"), "tarball", files);
      renameSync(join(draft, "prefix"), prefix);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  }
  return join(prefix, "bin/bf");
}
