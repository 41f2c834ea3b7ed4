import { oneLine, plural } from "../base/text.ts";
import { byProject, type Listed } from "../session/listing.ts";
import type { SearchResult } from "../session/search.ts";
import { formatAge } from "./age.ts";
import { columns, lines } from "./format.ts";
import type { Screen } from "./screen.ts";

const MOST_MATCHES = 3;

/** One aligned line for each session. */
export function sessionRows(listed: readonly Listed[], now: Date): string[] {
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
