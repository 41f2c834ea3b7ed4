import { Command, Option } from "clipanion";
import { chooseLead } from "../council/verbs/lead.ts";
import { leadText } from "../ui/status.ts";
import { BfCommand } from "./base.ts";

export default class LeadCommand extends BfCommand {
  static usage = Command.Usage({
    details: "The seats vote for a lead as they talk. Your choice beats their votes until `bf lead auto`.",
    examples: [
      ["Choose the lead", "bf lead @codex"],
      ["Leave it to the votes again", "bf lead auto"],
    ],
  });

  seat = Option.String({ name: "@seat|auto", required: false });

  protected async run(): Promise<void> {
    const session =
      this.seat === undefined ? (await this.view()).session : await chooseLead(await this.workspace(), this.seat);
    const votes = [...session.votes].map(([seat, writer]) => `@${seat} votes for @${writer}\n`).join("");
    this.report(
      { lead: session.lead ?? null, chosenBy: session.leadFrom ?? null, votes: Object.fromEntries(session.votes) },
      `Lead: ${leadText(session)}\n${votes}`,
    );
  }
}
