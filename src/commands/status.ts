import { Command } from "clipanion";
import { BfError } from "../base/errors.ts";
import { liveStatusOf } from "../council/running.ts";
import { locate, readView } from "../session/view.ts";
import { noteDamage } from "../ui/errors.ts";
import { statusHint, statusText } from "../ui/status.ts";
import { BfCommand } from "./base.ts";

const FIRST_STEPS = `
  bf ask "your question"    start a council here
  bf sessions               list earlier ones
  bf demo                   watch a scripted one; needs no account
  bf --help                 all commands`;

export default class StatusCommand extends BfCommand {
  static usage = Command.Usage({
    details: `
      Shows where the session stands, and for each seat its tokens, its cost where the CLI reports one, and how much of its context it has used. A bare \`bf\` does the same.
    `,
    examples: [["Read the lead in a script", "bf status --json | jq -r .lead"]],
  });

  protected async run(): Promise<void> {
    const place = await this.place().catch((error: unknown) => {
      if (this.context.bare && error instanceof BfError && error.code === "not-a-repository") return undefined;
      throw error;
    });
    const located = place && (await locate(place));
    if (!place || !located) {
      const where = place
        ? "There is no current session."
        : "Botference plans inside a git repository, and this is none.";
      this.report({ session: null, branch: null, lead: null }, `${where}\n`);
      return this.hint(FIRST_STEPS);
    }
    const view = await readView(place, located);
    const status = liveStatusOf(place, view);
    noteDamage(this.screen, view.snapshot.damaged);
    this.report(status, statusText(this.screen, this.context.cwd, status, view.session));
    this.hint(`\n${statusHint(status, view.session)}`);
  }
}
