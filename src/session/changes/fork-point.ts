// Where a fork begins: a turn, an entry or a commit, as a person types it.
import { BfError, usageError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { oneLine } from "../../base/text.ts";
import { sessionTree } from "../../git/log.ts";
import { whoDidWhat } from "../../transcript/describe.ts";
import type { Entry } from "../../transcript/entry.ts";
import { replay } from "../../transcript/replay.ts";
import type { Session } from "../../transcript/session.ts";
import type { Context } from "../context.ts";
import { readUnderAnyName, restoreOriginalCommits } from "../journal/originals.ts";
import type { LoadedSession } from "../load/load.ts";
import { planTextOf } from "../load/plan-file.ts";
import { turnsNamed } from "../queries/log.ts";

export interface ForkPoint {
  /** The entries that stand there, in replay order. */
  entries: Entry[];
  /** The plan file there, if it may hold a hand edit that is no entry yet. */
  plan?: string;
}

const AS_TITLE = "If it is part of the title, give the title with --title.";
/** A word that is surely meant as a commit. If git cannot find it, that is an error and not the start of a title. */
const LIKE_A_COMMIT = /^(?=[a-f]*\d)[0-9a-f]{4,64}$|^HEAD$|[~^]|@\{/;

/** The point that the first word names. Undefined if it is only a word. */
export async function guessPoint(context: Context, view: LoadedSession, word: string): Promise<ForkPoint | undefined> {
  if (word === "" || /\s/.test(word)) return undefined;
  const { session, located } = view;
  const commit = await resolve(context, word);
  const held = commit !== undefined && (await sessionTree(context.repo, located.name, commit)) !== undefined;
  const isTurn = turnsNamed([...session.entries, ...session.undone], word).length > 0;
  if (isTurn && held) {
    const hint = `Say which: ${bf(`fork --turn ${word}`)} or ${bf(`fork --commit ${word}`)}.`;
    throw usageError("ambiguous-point", `${word} is both a turn and a commit of this session.`, hint);
  }
  if (isTurn || (/^\d+$/.test(word) && commit === undefined)) return atTurn(session, word);
  const isCommit = commit !== undefined || LIKE_A_COMMIT.test(word) || word.startsWith(context.config.branchPrefix);
  return isCommit ? atCommit(context, view, word) : undefined;
}

/** By the number that `bf log` shows, or by the entry's id. */
export function atTurn(session: Session, typed: string): ForkPoint {
  const [entry, ...others] = turnsNamed(session.entries, typed);
  if (entry && others.length === 0) return { entries: session.entries.slice(0, session.entries.indexOf(entry) + 1) };
  if (entry) {
    const choices = [entry, ...others].map((one) => `  ${one.id}  ${oneLine(whoDidWhat(session, one))}`);
    const message = `Several entries are turn ${typed}:\n${choices.join("\n")}`;
    throw usageError("ambiguous-point", message, `Name one by its id, as in ${bf(`fork ${entry.id}`)}.`);
  }
  if (turnsNamed(session.undone, typed).length > 0) {
    throw new BfError("turn-undone", `Turn ${typed} was taken back.`, {
      hint: "Fork from its commit instead: `git reflog` of the session's branch shows it.",
    });
  }
  throw usageError(
    "unknown-point",
    `This session has no turn ${oneLine(typed, 70)}; its last is ${session.nextSeq - 1}.`,
    `${bf("log")} numbers the turns. ${AS_TITLE}`,
  );
}

export async function atCommit(context: Context, { located }: LoadedSession, typed: string): Promise<ForkPoint> {
  // The commit that `bf undo` printed may have been replaced by a sync since, and pruned by `git gc`.
  await restoreOriginalCommits(context.repo, located.name);
  const commit = await resolve(context, typed);
  const shown = JSON.stringify(oneLine(typed, 70));
  const look = `\`git log --oneline ${located.where === "local" ? located.branch : located.commit.slice(0, 12)}\``;
  if (commit === undefined) {
    throw new BfError("unknown-commit", `git cannot find the commit ${shown}.`, {
      hint: `${look} lists them; a shallow clone needs \`git fetch --unshallow\` first. ${AS_TITLE}`,
    });
  }
  const snapshot = await readUnderAnyName(context.repo, located.name, commit);
  const session = replay(snapshot?.entries ?? []);
  if (snapshot && session.entries.length > 0) return { entries: session.entries, plan: planTextOf(snapshot, session) };
  throw usageError(
    "unknown-point",
    `The commit ${shown} does not hold the session ${located.name}.`,
    `${look} lists those that do, and --session forks another session. ${AS_TITLE}`,
  );
}

async function resolve({ repo }: Context, typed: string): Promise<string | undefined> {
  if (/^[-^]|\.\./.test(typed)) return undefined;
  const ran = await repo.tryGit(["rev-parse", "--verify", "--quiet", `${typed}^{commit}`]);
  return ran.status === 0 ? ran.stdout : undefined;
}
