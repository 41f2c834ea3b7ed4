// `bf sessions` and `bf projects` as text.

import { oneLine, plural } from "../../base/text.ts";
import { columns, formatAge, lines } from "../../terminal/format.ts";
import type { Screen } from "../../terminal/screen.ts";
import { widthOf } from "../../terminal/wrap.ts";
import type { SearchResult } from "./search.ts";
import { byProject, INBOX, type ListedSession, type listProjects } from "./sessions.ts";

type Project = Awaited<ReturnType<typeof listProjects>>["json"]["projects"][number];

export function projectName(project: string | null): string {
  return oneLine(project ?? INBOX);
}

export function projectsText({ chalk }: Screen, projects: readonly Project[], now: Date): string {
  const facts = columns(
    projects.map(({ sessions, archived, updatedAt }) => [
      `${plural(sessions, "session")}${archived > 0 ? `, ${archived} archived` : ""}`,
      formatAge(updatedAt, now),
    ]),
  );
  const width = Math.max(...projects.map(({ project }) => widthOf(oneLine(project, 80))));
  return lines(
    projects.map(({ project, current }, index) => {
      const name = oneLine(project, 80);
      const row = `${name}${" ".repeat(width - widthOf(name))}  ${facts[index]}`;
      return current ? chalk.green(`* ${row}`) : `  ${row}`;
    }),
  );
}

/** How many matches of `--grep` are shown for one session. */
const MOST_MATCHES = 3;

/** One aligned line for each session. */
export function sessionRows(listed: readonly ListedSession[], now: Date): string[] {
  return columns(
    listed.map(({ name, updatedAt, turns, lead, stage, title, where, archived, problem }) => {
      if (problem) return [name, "-", "-", "-", "unreadable", oneLine(problem)];
      const notes = [where === "remote" && "remote", archived && "archived"].filter(Boolean).join(", ");
      const about = `${oneLine(title, 60)}${notes && ` (${notes})`}`;
      return [name, formatAge(updatedAt, now), plural(turns, "turn"), lead ? `@${lead}` : "-", stage, about];
    }),
  );
}

export function sessionsText({ chalk }: Screen, found: readonly SearchResult[], now: Date): string {
  const rows = sessionRows(found, now);
  const texts = new Map(
    found.map(({ name, current, matches = [] }, index) => {
      const said = matches
        .slice(0, MOST_MATCHES)
        .map(({ turn, by, text }) => `${chalk.dim(`turn ${turn}, ${oneLine(by, 60)}:`)} ${text}`);
      if (matches.length > MOST_MATCHES) said.push(chalk.dim(`and ${matches.length - MOST_MATCHES} more`));
      return [
        name,
        lines([current ? chalk.green(`* ${rows[index]}`) : `  ${rows[index]}`, ...said.map((line) => `      ${line}`)]),
      ];
    }),
  );
  return byProject(found)
    .map(
      ({ project, sessions }) =>
        `${chalk.bold(oneLine(project, 80))}\n${sessions.map(({ name }) => texts.get(name)).join("")}`,
    )
    .join("\n");
}
