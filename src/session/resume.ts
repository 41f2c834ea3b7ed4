import { BfError, usageError } from "../base/errors.ts";
import { bf } from "../base/hints.ts";
import { oneLine } from "../base/text.ts";
import type { Located } from "../git/catalog.ts";
import { LocalState } from "../git/local.ts";
import { readSession } from "../git/log.ts";
import type { Repo } from "../git/repo.ts";
import { isShallow } from "../git/shallow.ts";
import type { Entry, Seat } from "../transcript/entry.ts";
import type { Session } from "../transcript/session.ts";
import { ChatMemory } from "./chat-memory.ts";
import type { Context } from "./context.ts";
import { adoptLocalState, makeCurrent } from "./journal/open.ts";
import { caseless, type Listed, listSessions } from "./listing.ts";
import { locateByName, readView, type View } from "./view.ts";

/** Why a seat has no native chat to carry on in. The values are part of the `--json` output. */
export type Briefing = "rewritten" | "not-spoken" | "relayed" | "forked" | "merged" | "shallow-clone" | "other-clone";

export interface Resumed extends View {
  seats: { name: string; installed: boolean; memory: "native" | "briefed"; why: Briefing | null }[];
  /** Another copy of the session that has more than the local branch does. */
  behind: { ref: string; commits: number } | null;
  /** How many entries the session's folder in HEAD has that its merged branch does not. */
  newerInHead: number;
}

/** The sessions worth offering, newest first. */
export async function resumable(context: Context): Promise<[Listed, ...Listed[]]> {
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

/** `typed` is a name, a branch, the start of a name or title, or `latest`. */
export async function resume(context: Context, typed: string): Promise<Resumed> {
  const { repo } = context;
  const name = typed.toLowerCase() === "latest" ? (await resumable(context))[0].name : typed;
  const located = await byNameOrTitle(context, name);
  const [view, shallow, behind] = await Promise.all([
    readView(context, located),
    isShallow(repo),
    located.where === "local" ? remoteAhead(repo, located) : null,
  ]);
  await adoptLocalState(context, located.name, view.session.id);
  makeCurrent(context, located);

  const { session } = view;
  const local = new LocalState(repo, located.name);
  const elsewhere = located.where === "merged" ? "merged" : shallow ? "shallow-clone" : "other-clone";
  const seats = session.seats.map((seat): Resumed["seats"][number] => {
    const about = { name: seat.name, installed: context.agents.get(seat.agent)?.installed() ?? false };
    const recalled = new ChatMemory(local, seat).recall(session);
    if (recalled.memory) return { ...about, memory: "native", why: null };
    const why = recalled.why === "rewritten" ? "rewritten" : (whyNoChat(session, seat) ?? elsewhere);
    return { ...about, memory: "briefed", why };
  });
  return { ...view, seats, behind, newerInHead: await newerInHead(repo, view) };
}

/** Looks at titles too, since a session's name is not its title once it is renamed or transliterated. */
async function byNameOrTitle(context: Context, typed: string): Promise<Located> {
  try {
    return await locateByName(context, typed);
  } catch (error) {
    if (!(error instanceof BfError && error.code === "unknown-session") || typed.trim() === "") throw error;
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

/** Undefined if the log says that the seat has a chat somewhere. */
function whyNoChat({ entries, undone }: Session, { name }: Seat): Briefing | undefined {
  const relays = (entry: Entry) => entry.kind === "handoff" && entry.for === name && entry.reason !== "adopt";
  for (const entry of entries.toReversed()) {
    if (entry.kind === "fork") return "forked";
    if (relays(entry)) return "relayed";
    // Taking a relay back does not bring back the chat that it replaced.
    if (entry.by === name) return undone.some((gone) => relays(gone) && gone.seq > entry.seq) ? "rewritten" : undefined;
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

async function newerInHead(repo: Repo, { located, snapshot }: View): Promise<number> {
  if (!located.merged || located.where === "merged") return 0;
  const own = new Set(snapshot.entries.map(({ id }) => id));
  const merged = await readSession(repo, located.name, "HEAD");
  return merged?.entries.filter(({ id }) => !own.has(id)).length ?? 0;
}
