import { oneLine, plural } from "../base/text.ts";
import type { ResultOf } from "../index.ts";
import { INBOX } from "../session/listing.ts";
import { formatAge } from "./age.ts";
import { columns, lines } from "./format.ts";
import type { Screen } from "./screen.ts";
import { widthOf } from "./wrap.ts";

type Project = ResultOf<"projects">["json"]["projects"][number];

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
