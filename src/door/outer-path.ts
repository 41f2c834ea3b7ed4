// A path from an outer agent is a model's text. bf runs outside that agent's sandbox, and commits what it reads.
import { isAbsolute, join, relative, sep } from "node:path";
import picomatch from "picomatch";
import { realFolder } from "../agents/chat-files.ts";
import { claudeHome, claudeSettings, unreadable } from "../agents/claude-settings.ts";
import { BfError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";

function within(folder: string, path: string): string | undefined {
  const inside = relative(realFolder(folder), path);
  return inside.split(sep)[0] === ".." || isAbsolute(inside) ? undefined : inside.replaceAll(sep, "/");
}

/** Refuses all but a Markdown file, in Claude Code's folder of plans or in the repository, that no deny rule covers. */
export function checkOuterPath(root: string, env: NodeJS.ProcessEnv, path: string): void {
  const real = realFolder(path);
  if (/\.(md|markdown)$/i.test(real)) {
    if (within(join(claudeHome(env), "plans"), real) !== undefined) return;
    const launch = { path: "claude", env, cwd: root };
    const denied = picomatch(["**/.git/**", ...unreadable(claudeSettings(launch), launch)], { dot: true });
    const inside = within(root, real);
    if (inside !== undefined && !denied(inside)) return;
  }
  throw new BfError("path-refused", `An agent cannot have bf read ${oneLine(path)}.`, {
    hint: "Name a Markdown file of the repository that no deny rule covers, or send the text as `plan`.",
  });
}
