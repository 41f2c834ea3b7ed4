// Which session a command is about, and which branch or commit holds it. `load.ts` then reads it.

import { BfError, usageError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { oneLine } from "../../base/text.ts";
import { planningBranchOf } from "../../git/branch-names.ts";
import { findSession, findSessions, type Located } from "../../git/catalog.ts";
import { currentSession } from "../../git/local.ts";
import { headBranch } from "../../git/mainline.ts";
import type { Context } from "../context.ts";

/** The session that `--session` names, else the clone's current one, else the one whose branch is checked out. */
export async function locate(context: Context): Promise<Located | undefined> {
  const { repo, config } = context;
  if (context.wanted !== undefined) return locateByName(context, context.wanted);
  for (let current = currentSession(repo); current; current = current.before) {
    const found = await findSession(repo, config.branchPrefix, current.name, current.branch);
    if (found) return found;
  }
  const head = (await headBranch(repo)) ?? "";
  if (!head.startsWith(config.branchPrefix)) return undefined;
  const named = await findSession(repo, config.branchPrefix, head.slice(config.branchPrefix.length));
  return (
    named ?? (await findSessions(repo, config.branchPrefix)).find(({ branch }) => branch === planningBranchOf(head))
  );
}

/** `locate`, for a command that cannot do without a session. */
export async function locateOrFail(context: Context): Promise<Located> {
  const located = await locate(context);
  if (!located) throw noSession();
  return located;
}

/** `typed` is a session's name (`export`), its branch (`plan/export`) or the start of its name (`exp`), in any case. */
export async function locateByName({ repo, config }: Context, typed: string): Promise<Located> {
  const all = await findSessions(repo, config.branchPrefix);
  const lower = typed.toLowerCase();
  const called = (wanted: string) =>
    all.find(({ name, branch }) => [name, branch].some((each) => each.toLowerCase() === wanted));
  // `findSession` follows a rename. A room or a script that holds the old name must not get a session that starts with it.
  const exact =
    called(lower) ?? called(planningBranchOf(lower)) ?? (await findSession(repo, config.branchPrefix, lower));
  const matches = exact ? [exact] : all.filter(({ name }) => lower !== "" && name.toLowerCase().startsWith(lower));
  if (matches.length > 1) {
    const names = matches.map(({ name }) => `  ${name}`).join("\n");
    throw usageError(
      "ambiguous-session",
      `Several sessions start with "${typed}":\n${names}`,
      "Type more of the name.",
    );
  }
  if (matches[0]) return matches[0];
  throw new BfError("unknown-session", `There is no session called "${oneLine(typed, 80)}".`, {
    hint: `List them with ${bf("sessions")}. A teammate's session needs a \`git fetch\` first.`,
  });
}

export function noSession(): BfError {
  return new BfError("no-session", "There is no current session.", {
    hint: `Start one with ${bf('ask "your question"')}, or pick one with ${bf("resume")}.`,
  });
}
