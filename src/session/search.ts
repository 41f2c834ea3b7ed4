import { BfError } from "../base/errors.ts";
import { escapeRegExp, oneLine } from "../base/text.ts";
import { findSessions } from "../git/catalog.ts";
import { ownSummary, speakerOf } from "../transcript/describe.ts";
import { notesOf } from "../transcript/notes.ts";
import type { Session } from "../transcript/session.ts";
import type { Context } from "./context.ts";
import { caseless, INBOX, type Listed } from "./listing.ts";
import { readView } from "./view.ts";

interface Match {
  turn: number;
  by: string;
  /** The words around the entry's first match, on one line. */
  text: string;
}

export type SearchResult = Listed & { matches?: Match[] };

const AROUND = 40;
const AT_ONCE = 16;

export function named(listed: Listed[], words: string[]): Listed[] {
  const wanted = caseless(words.join(" ")).split(/\s+/);
  return listed.filter(({ name, title, project }) => {
    const about = caseless(`${name} ${title} ${project ?? INBOX}`);
    return wanted.every((word) => about.includes(word));
  });
}

/** The sessions in which `text` was said. One that cannot be read is kept, since it may be the one. */
export async function saying(context: Context, listed: Listed[], text: string): Promise<SearchResult[]> {
  const words = text.normalize().trim().split(/\s+/);
  const pattern = new RegExp(words.map(escapeRegExp).join(" "), "iu");
  const located = new Map((await findSessions(context.repo, context.config.branchPrefix)).map((at) => [at.name, at]));
  const search = async (session: Listed): Promise<SearchResult> => {
    const at = located.get(session.name);
    try {
      return { ...session, matches: at ? matchesIn((await readView(context, at)).session, pattern) : [] };
    } catch (error) {
      if (!(error instanceof BfError)) throw error;
      return { ...session, problem: session.problem ?? error.message, matches: [] };
    }
  };
  const found: SearchResult[] = [];
  for (let from = 0; from < listed.length; from += AT_ONCE) {
    found.push(...(await Promise.all(listed.slice(from, from + AT_ONCE).map(search))));
  }
  return found.filter(({ matches, problem }) => matches?.length || problem);
}

function matchesIn(session: Session, pattern: RegExp): Match[] {
  return session.entries.flatMap((entry) => {
    const parts = [entry.body, ownSummary(entry), ...notesOf(session, entry)];
    // A lone space is left alone: replacing every one of them would take most of the search's time.
    const said = parts
      .join(" ")
      .normalize()
      .replace(/\s{2,}|[^\S ]/g, " ")
      .trim();
    const match = pattern.exec(said);
    if (!match) return [];
    const [from, to] = [Math.max(0, match.index - AROUND), match.index + match[0].length + AROUND];
    const text = `${from > 0 ? "…" : ""}${said.slice(from, to).trim()}${to < said.length ? "…" : ""}`;
    return [{ turn: entry.seq, by: speakerOf(entry), text: oneLine(text) }];
  });
}
