import type { Context } from "./context.ts";
import { byProject, listSessions } from "./listing.ts";
import { named, saying } from "./search.ts";

export interface SessionsInput {
  /** Each must be in a session's name, title or project. */
  words?: string[];
  /** Text that must have been said in it. */
  grep?: string;
  /** Archived sessions too. */
  all?: boolean;
}

export async function listSessionsJson(context: Context, { words = [], grep, all = false }: SessionsInput = {}) {
  const listed = await listSessions(context);
  const wanted = named(listed, words);
  const found = grep === undefined ? wanted : await saying(context, wanted, grep.slice(0, 1000));
  const sessions = found.filter(({ archived }) => all || !archived);
  return { json: { sessions }, total: listed.length, hidden: found.length - sessions.length };
}

export async function listProjects(context: Context) {
  const listed = await listSessions(context);
  const readable = listed.filter(({ problem }) => !problem);
  const projects = byProject(readable).map(({ project, sessions }) => {
    const archived = sessions.filter((session) => session.archived).length;
    const [updatedAt, current] = [sessions[0]?.updatedAt ?? "", sessions.some((session) => session.current)];
    return { project, sessions: sessions.length - archived, archived, updatedAt, current };
  });
  return { json: { projects }, total: listed.length, unreadable: listed.length - readable.length };
}
