// `bf rename --name`. A session's name is its folder on the default branch, so it can change only until it is proposed.

import { BfError, usageError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { oneLine } from "../../base/text.ts";
import { findSessions, sessionsOnBranches } from "../../git/catalog.ts";
import { readSession } from "../../git/log.ts";
import { replay } from "../../transcript/replay.ts";
import { type Context, notify } from "../context.ts";
import type { Journal } from "../journal/journal.ts";
import { withSessionLock } from "../journal/locking.ts";
import { isGoodName } from "../journal/naming.ts";
import { journalAt } from "../journal/open.ts";
import { historyUnder, journalAtCommit, renameSession } from "../journal/rebuild.ts";
import { locateOrFail } from "../load/find.ts";
import { readMainlineSide } from "../load/mainline.ts";

/** A key of the local state. The name is `chosen` by the user, or `proposed` in a pull request. */
const NAME_IS = "name-is";

/** Call once the session is proposed. Its name is then in a pull request, so nothing may change it. */
export function keepName({ local }: Journal): void {
  local.write(NAME_IS, "proposed");
}

/** Whether a sync must leave the name as it is, even if the question that it came from is taken back. */
export function isNameKept({ local, snapshot }: Journal): boolean {
  return local.read(NAME_IS) !== undefined || snapshot.entries.some(({ abridged }) => abridged);
}

export async function changeName(context: Context, typed: string): Promise<{ name: string; changed: boolean }> {
  const name = typed.trim().toLowerCase();
  if (!isGoodName(name)) {
    const hint = "Use up to 48 letters, digits and dashes, as in `chunked-export`.";
    throw usageError("bad-session-name", `"${oneLine(typed, 60)}" cannot be the name of a session.`, hint);
  }
  const located = await locateOrFail(context);
  if (located.name === name) return { name, changed: false };
  if (
    (await findSessions(context.repo, context.config.branchPrefix)).some((each) => each.name.toLowerCase() === name)
  ) {
    throw new BfError("session-exists", `There is already a session called ${name}.`, { hint: "Choose another name." });
  }
  const journal = await journalAt(context, located);
  await withSessionLock(journal, true, async () => {
    if (await isProposed(journal)) {
      throw new BfError("name-is-published", `${located.name} has been proposed or merged, so its name stays.`, {
        hint: `${bf('fork "A new title"')} copies it under another name. Nothing was changed.`,
      });
    }
    const renamed = await journalAtCommit(journal, name, await historyUnder(journal, name));
    journal.local.write(NAME_IS, "chosen");
    await renameSession(journal, renamed);
  });
  const shared = await context.repo.query(["for-each-ref", "--count=1", `refs/remotes/*/${located.branch}`]);
  if (shared)
    notify(
      context,
      `A remote still has ${located.branch}. After your next sync, teammates need ${bf(`resume ${name}`)}.`,
    );
  return { name, changed: true };
}

async function isProposed({ context: { repo, config }, name, local, session }: Journal): Promise<boolean> {
  if (local.read(NAME_IS) === "proposed" || session.entries.some(({ abridged }) => abridged)) return true;
  // A teammate may have proposed it, or another session of the same name.
  for (const copy of await sessionsOnBranches(repo, config.branchPrefix)) {
    const snapshot = copy.name === name && copy.side && (await readSession(repo, name, copy.commit));
    if (snapshot && replay(snapshot.entries).id === session.id) return true;
  }
  return (await readMainlineSide(repo, name, session)) !== undefined;
}
