// Runs a CLI as root and as an ordinary user, whichever the tests are run as. The CLIs treat the two differently.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { delimiter, join } from "node:path";
import { BIN } from "./agents.ts";

const NOBODY = 65534;
const AS_NOBODY = ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"];
const isRoot = process.getuid() === 0;

/** Makes `top` the user's own, and gives the words that start a command as that user. May add to `env.PATH`. */
export const USERS = {
  root: () => (isRoot ? ["env"] : ["unshare", "--map-root-user"]),
  "an ordinary user"(top, env) {
    if (!isRoot) return ["env"];
    const [command, ...args] = AS_NOBODY;
    // A checkout in root's home is out of any other user's reach.
    if (spawnSync(command, [...args, "test", "-x", join(BIN, "claude")]).status !== 0) {
      cpSync(join(BIN, ".."), join(top, "node_modules"), { recursive: true, verbatimSymlinks: true });
      env.PATH = [join(top, "node_modules/.bin"), env.PATH].join(delimiter);
    }
    execFileSync("chown", ["-hR", `${NOBODY}:${NOBODY}`, top]);
    return AS_NOBODY;
  },
};
