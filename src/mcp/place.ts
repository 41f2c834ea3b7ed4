// Where the outer agent is now. Its CLI starts `bf mcp` once, and the agent may move on: by `cd`, or into a new checkout
// with Claude Code's `EnterWorktree`.

import { BfError, tolerate } from "../base/errors.ts";
import { pathWithin, realPath } from "../base/paths.ts";
import { oneLine } from "../base/text.ts";
import { currentSession, setCurrentSession } from "../git/local.ts";
import { Repo } from "../git/repo.ts";
import type { ContextOptions } from "../session/context.ts";

interface Whereabouts {
  /** The agent's working folder, which the plugin's hook adds to a call. A model could send one too. */
  claimed: string | undefined;
  /** The folders that the client says it has open, the main one first. */
  roots: string[];
}

const isInside = (folder: string, path: string) => pathWithin(realPath(folder), realPath(path)) !== undefined;

/**
 * The folder that a call works in. The server runs outside the agent's sandbox, so it follows only to a checkout of its
 * own repository, or to a folder that the client has open. `start` is where the server was started.
 */
export async function placeOfCall({ cwd: start, env }: ContextOptions, { claimed, roots }: Whereabouts) {
  const place = claimed ?? (roots.some((root) => realPath(root) === realPath(start)) ? undefined : roots[0]);
  if (place === undefined || place === start) return start;
  const open = (folder: string) => Repo.open(folder, env).catch(tolerate("not-a-repository", "no-folder"));
  const [first, now] = await Promise.all([open(start), open(place)]);
  if (first && now && realPath(first.commonDir) === realPath(now.commonDir)) {
    // Each worktree has its own current session. The chat's goes with it, so that it can build what it has just planned.
    const planned = currentSession(first);
    if (planned && !currentSession(now)) setCurrentSession(now, planned);
    return claimed === undefined && first.root === now.root ? start : place;
  }
  if (claimed === undefined) return start;
  if ([start, ...roots].some((folder) => isInside(folder, claimed))) return claimed;
  throw new BfError("path-refused", `An agent cannot have bf work in ${oneLine(claimed)}.`, {
    hint: `Go back to ${start}, or have the user start a chat in that folder.`,
  });
}
