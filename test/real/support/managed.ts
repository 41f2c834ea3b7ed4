import { chmodSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import which from "which";
import { scratchDir, writeFiles } from "../../support/scratch.ts";

/** An environment whose `name` is the real CLI, started by `prefix` and then `setUp`, a line of shell. */
function wrapped(name, env, prefix, setUp) {
  const bin = scratchDir();
  const real = which.sync(name, { path: env.PATH });
  writeFiles(bin, { [name]: `#!/bin/sh\nexec ${prefix} sh -c '${setUp} && exec "$0" "$@"' "${real}" "$@"\n` });
  chmodSync(join(bin, name), 0o755);
  return { ...env, PATH: `${bin}${delimiter}${env.PATH}` };
}

const UNSHARE = process.getuid() === 0 ? "unshare --mount" : "unshare --mount --map-root-user";

/** The words that run a command with a scratch `/etc` holding `files`, in a mount namespace of its own. */
export function withEtc(files) {
  const etc = scratchDir();
  writeFiles(etc, { passwd: readFileSync("/etc/passwd", "utf8"), hosts: "127.0.0.1 localhost\n", ...files });
  return [...UNSHARE.split(" "), "sh", "-c", 'mount --bind "$0" /etc && exec "$@"', etc];
}

/** As on a host that allows no user namespaces. The limit is set in a new one, so the machine's own is untouched. */
export function withoutNamespaces(name, env) {
  return wrapped(name, env, "unshare --map-root-user", "echo 0 > /proc/sys/user/max_user_namespaces");
}
