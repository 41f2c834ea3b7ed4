import { Command } from "clipanion";
import { byProject, listSessions } from "../session/listing.ts";
import { type Project, projectsText } from "../ui/projects.ts";
import { BfCommand } from "./base.ts";

export default class ProjectsCommand extends BfCommand {
  static usage = Command.Usage({
    details: "Lists each project with its count of sessions and its last activity. Unfiled sessions are in Inbox.",
    examples: [["List the projects", "bf projects"]],
  });

  protected async run(): Promise<void> {
    const listed = await listSessions(await this.place());
    const projects = byProject(listed.filter(({ problem }) => !problem)).map(({ project, sessions }): Project => {
      const archived = sessions.filter((session) => session.archived).length;
      const [updatedAt, current] = [sessions[0]?.updatedAt ?? "", sessions.some((session) => session.current)];
      return { project, sessions: sessions.length - archived, archived, updatedAt, current };
    });
    this.report({ projects }, projectsText(this.screen, projects, new Date()));
    if (listed.length === 0) this.hint('There are no sessions yet. Start one with bf new --project <name> "title"');
    if (listed.some(({ problem }) => problem)) this.hint("Sessions that cannot be read are left out; see bf sessions.");
  }
}
