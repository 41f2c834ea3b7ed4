// `bf sessions`, which filters the list by name, by what was said, and by whether a session is archived.

import { BfError } from "../../base/errors.ts";
import { escapeRegExp, oneLine } from "../../base/text.ts";
import { findSessions } from "../../git/catalog.ts";
import { ownSummary, speakerOf } from "../../transcript/describe.ts";
import { notesOf } from "../../transcript/notes.ts";
import type { Session } from "../../transcript/session.ts";
import type { Context } from "../context.ts";
import { loadSession } from "../load/load.ts";
import { caseless, INBOX, type ListedSession, listSessions } from "./sessions.ts";

interface Match {
  turn: number;
  by: string;
  /** The words around the entry's first match, on one line. */
  text: string;
}

export type SearchResult = ListedSession & { matches?: Match[] };

interface SessionFilter {
  /** Each must be in a session's name, title or project. */
  words?: string[];
  /** Text that one of its entries must contain. */
  grep?: string;
  /** Include archived sessions. */
  all?: boolean;
}

/** How many characters to show on each side of a match. */
const EXCERPT_MARGIN = 40;
const SESSIONS_READ_AT_ONCE = 16;

/** `total` counts all sessions, and `hidden` those that matched but are archived. */
export async function searchSessions(context: Context, { words = [], grep, all = false }: SessionFilter = {}) {
  const listed = await listSessions(context);
  const byName = filterByName(listed, words);
  const found = grep === undefined ? byName : await filterByContent(context, byName, grep.slice(0, 1000));
  const sessions = found.filter(({ archived }) => all || !archived);
  return { json: { sessions }, total: listed.length, hidden: found.length - sessions.length };
}

function filterByName(listed: ListedSession[], words: string[]): ListedSession[] {
  const typed = caseless(words.join(" ")).split(/\s+/);
  return listed.filter(({ name, title, project }) => {
    const about = caseless(`${name} ${title} ${project ?? INBOX}`);
    return typed.every((word) => about.includes(word));
  });
}

/** The sessions that contain `text`. An unreadable session is listed too, with its problem, since it might contain it. */
async function filterByContent(context: Context, listed: ListedSession[], text: string): Promise<SearchResult[]> {
  const words = text.normalize().trim().split(/\s+/);
  const pattern = new RegExp(words.map(escapeRegExp).join(" "), "iu");
  const located = new Map((await findSessions(context.repo, context.config.branchPrefix)).map((at) => [at.name, at]));
  const search = async (session: ListedSession): Promise<SearchResult> => {
    const at = located.get(session.name);
    try {
      return { ...session, matches: at ? matchesIn((await loadSession(context, at)).session, pattern) : [] };
    } catch (error) {
      if (!(error instanceof BfError)) throw error;
      return { ...session, problem: session.problem ?? error.message, matches: [] };
    }
  };
  const found: SearchResult[] = [];
  for (let from = 0; from < listed.length; from += SESSIONS_READ_AT_ONCE) {
    found.push(...(await Promise.all(listed.slice(from, from + SESSIONS_READ_AT_ONCE).map(search))));
  }
  return found.filter(({ matches, problem }) => matches?.length || problem);
}

function matchesIn(session: Session, pattern: RegExp): Match[] {
  return session.entries.flatMap((entry) => {
    const parts = [entry.body, ownSummary(entry), ...notesOf(session, entry)];
    // Like `/\s+/g`, but it skips single spaces: replacing each with itself would take most of the search's time.
    const said = parts
      .join(" ")
      .normalize()
      .replace(/\s{2,}|[^\S ]/g, " ")
      .trim();
    const match = pattern.exec(said);
    if (!match) return [];
    const [from, to] = [Math.max(0, match.index - EXCERPT_MARGIN), match.index + match[0].length + EXCERPT_MARGIN];
    const text = `${from > 0 ? "…" : ""}${said.slice(from, to).trim()}${to < said.length ? "…" : ""}`;
    return [{ turn: entry.seq, by: speakerOf(entry), text: oneLine(text) }];
  });
}
