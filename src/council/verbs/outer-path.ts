// A path from an outer agent is a model's text. bf runs outside that agent's sandbox, and commits what it reads.

import { join } from "node:path";
import picomatch from "picomatch";
import { claudeHome, claudeSettings, unreadable } from "../../agents/claude/settings.ts";
import { BfError } from "../../base/errors.ts";
import { pathWithin, realPath } from "../../base/paths.ts";
import { oneLine } from "../../base/text.ts";

/** Refuses all but a Markdown file, in Claude Code's folder of plans or in the repository, that no deny rule covers. */
export function checkOuterPath(root: string, env: NodeJS.ProcessEnv, path: string): void {
  const real = realPath(path);
  if (/\.(md|markdown)$/i.test(real)) {
    if (pathWithin(realPath(join(claudeHome(env), "plans")), real) !== undefined) return;
    const launch = { path: "claude", env, cwd: root };
    const denied = picomatch(["**/.git/**", ...unreadable(claudeSettings(launch), launch)], { dot: true });
    const inside = pathWithin(realPath(root), real);
    if (inside !== undefined && !denied(inside)) return;
  }
  throw new BfError("path-refused", `An agent cannot have bf read ${oneLine(path)}.`, {
    hint: "Name a Markdown file of the repository that no deny rule covers, or send the text as `plan`.",
  });
}
