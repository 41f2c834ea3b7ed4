// `bf resume`: making a session current, and finding out what each seat still remembers of it.

import { BfError, isBfError, usageError } from "../../base/errors.ts";
import { bf } from "../../base/hints.ts";
import { oneLine } from "../../base/text.ts";
import type { Located } from "../../git/catalog.ts";
import { LocalState } from "../../git/local.ts";
import { readSession } from "../../git/log.ts";
import type { Repo } from "../../git/repo.ts";
import { isShallow } from "../../git/shallow.ts";
import type { Entry, Seat } from "../../transcript/entry.ts";
import type { Session } from "../../transcript/session.ts";
import { stageOf } from "../../transcript/standing.ts";
import { ChatMemory } from "../chat-memory.ts";
import type { Context } from "../context.ts";
import { adoptLocalState, makeCurrent } from "../journal/open.ts";
import { locateByName } from "../load/find.ts";
import { type LoadedSession, loadSession, warnOfDamage } from "../load/load.ts";
import { caseless, type ListedSession, listSessions } from "../queries/sessions.ts";

/** Why a seat has no native chat to carry on in, and so will be briefed from the log. Part of the `--json` output. */
export type BriefingReason =
  "rewritten" | "not-spoken" | "relayed" | "forked" | "merged" | "shallow-clone" | "other-clone";

export interface Resumed extends LoadedSession {
  seats: { name: string; installed: boolean; memory: "native" | "briefed"; why: BriefingReason | null }[];
  /** Set if a remote branch, such as `origin/plan/export`, has commits that the local branch lacks. */
  behind: { ref: string; commits: number } | null;
  /** For a merged session: how many entries HEAD has that the session's own branch lacks. */
  newerInHead: number;
}

/** Asks the user to pick one of these sessions, and gives its name. */
type Chooser = (offered: [ListedSession, ...ListedSession[]]) => Promise<string>;

/** The sessions that are readable and not archived, newest first. */
async function resumable(context: Context): Promise<[ListedSession, ...ListedSession[]]> {
  const all = await listSessions(context);
  const [first, ...rest] = all.filter(({ archived, problem }) => !archived && !problem);
  if (first) return [first, ...rest];
  throw new BfError("no-sessions", "There is no session to resume.", {
    hint:
      all.length > 0
        ? `${bf("sessions --all")} lists the archived and unreadable ones; resume one by its name.`
        : `Start one with ${bf('ask "your question"')}. A teammate's session needs a \`git fetch\` first.`,
  });
}

/** `name` is a session's name or branch, the start of its name or title, or `latest`. */
export async function resume(context: Context, input: { name: string | Chooser }) {
  const { repo } = context;
  const typed = typeof input.name === "string" ? input.name : await input.name(await resumable(context));
  const name = typed.toLowerCase() === "latest" ? (await resumable(context))[0].name : typed;
  const located = await byNameOrTitle(context, name);
  const loaded = await loadSession(context, located);
  const behind = located.where === "local" ? await remoteAhead(repo, located) : null;
  await adoptLocalState(context, located.name, loaded.session.id);
  makeCurrent(context, located);

  const { session } = loaded;
  const local = new LocalState(repo, located.name);
  const elsewhere = located.where === "merged" ? "merged" : isShallow(repo) ? "shallow-clone" : "other-clone";
  const seats = session.seats.map((seat): Resumed["seats"][number] => {
    const about = { name: seat.name, installed: context.agents.get(seat.agent)?.installed() ?? false };
    const recalled = new ChatMemory(local, seat).recall(session);
    if (recalled.memory) return { ...about, memory: "native", why: null };
    const why = recalled.why === "rewritten" ? "rewritten" : (whyNoChat(session, seat) ?? elsewhere);
    return { ...about, memory: "briefed", why };
  });
  const resumed: Resumed = { ...loaded, seats, behind, newerInHead: await newerInHead(repo, loaded) };
  warnOfDamage(context, loaded);
  const json = {
    session: located.name,
    branch: located.branch,
    where: located.where,
    title: session.title,
    project: session.project ?? null,
    stage: located.merged ? "merged" : stageOf(session, loaded.plan?.hash),
    lead: session.lead ?? null,
    seats,
    behind,
  };
  return { json, resumed };
}

/** A title can differ from the name: `bf rename` changes only the title, and `Größe` is named `grosse`. */
async function byNameOrTitle(context: Context, typed: string): Promise<Located> {
  try {
    return await locateByName(context, typed);
  } catch (error) {
    if (!isBfError(error, "unknown-session") || typed.trim() === "") throw error;
    const titled = (await listSessions(context)).filter(({ title }) => caseless(title).startsWith(caseless(typed)));
    const [one, ...others] = titled;
    if (!one) throw error;
    if (others.length === 0) return locateByName(context, one.name);
    const rows = titled.map(({ name, title }) => `\n  ${name}  ${oneLine(title, 60)}`).join("");
    throw usageError(
      "ambiguous-session",
      `Several titles start with "${oneLine(typed, 80)}":${rows}`,
      "Type the name.",
    );
  }
}

/** Undefined if the log gives no reason: the seat does have a chat then, but on another clone. */
function whyNoChat({ entries, undone }: Session, { name }: Seat): BriefingReason | undefined {
  const isRelay = (entry: Entry) => entry.kind === "handoff" && entry.for === name && entry.reason !== "adopt";
  for (const entry of entries.toReversed()) {
    if (entry.kind === "fork") return "forked";
    if (isRelay(entry)) return "relayed";
    // `bf relay` discards the seat's chat, and `bf undo` of the relay does not bring that chat back.
    if (entry.by === name)
      return undone.some((gone) => isRelay(gone) && gone.seq > entry.seq) ? "rewritten" : undefined;
  }
  return "not-spoken";
}

async function remoteAhead(repo: Repo, { branch, commit }: Located): Promise<Resumed["behind"]> {
  const listed = await repo.query(["for-each-ref", "--format=%(refname)", `refs/remotes/*/${branch}`]);
  for (const ref of listed.split("\n").filter(Boolean)) {
    const commits = Number(await repo.query(["rev-list", "--count", `${commit}..${ref}`, "--"]));
    if (commits > 0) return { ref: ref.slice("refs/remotes/".length), commits };
  }
  return null;
}

async function newerInHead(repo: Repo, { located, snapshot }: LoadedSession): Promise<number> {
  if (!located.merged || located.where === "merged") return 0;
  const own = new Set(snapshot.entries.map(({ id }) => id));
  const merged = await readSession(repo, located.name, "HEAD");
  return merged?.entries.filter(({ id }) => !own.has(id)).length ?? 0;
}
