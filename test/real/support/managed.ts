import { chmodSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import which from "which";
import { scratchDir, writeFiles } from "../../support/scratch.ts";

/** The words that run a command with a scratch `/etc` holding `files`, in a mount namespace of its own. */
export function withEtc(files) {
  const etc = scratchDir();
  writeFiles(etc, { passwd: readFileSync("/etc/passwd", "utf8"), hosts: "127.0.0.1 localhost\n", ...files });
  const asRoot = process.getuid() === 0 ? [] : ["--map-root-user"];
  return ["unshare", "--mount", ...asRoot, "sh", "-c", 'mount --bind "$0" /etc && exec "$@"', etc];
}

/**
 * An environment whose `codex` is the real one, as on a host that allows no user namespaces. The limit is set inside a
 * new namespace, so the machine's own is untouched.
 */
export function withoutNamespaces(env) {
  const bin = scratchDir();
  const limited = `sh -c 'echo 0 > /proc/sys/user/max_user_namespaces && exec "$0" "$@"'`;
  const real = which.sync("codex", { path: env.PATH });
  writeFiles(bin, { codex: `#!/bin/sh\nexec unshare --map-root-user ${limited} "${real}" "$@"\n` });
  chmodSync(join(bin, "codex"), 0o755);
  return { ...env, PATH: `${bin}${delimiter}${env.PATH}` };
}
