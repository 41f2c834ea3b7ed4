import { Command, Option } from "clipanion";
import { leadText } from "../council/display/status.ts";
import { leadOfSession } from "../council/seats/lead.ts";
import { lines } from "../terminal/format.ts";
import { BfCommand } from "./base.ts";

export class LeadCommand extends BfCommand {
  static paths = [["lead"]];
  static usage = Command.Usage({
    details: "The seats vote for a lead as they talk. Your choice beats their votes until `bf lead auto`.",
    examples: [
      ["Choose the lead", "bf lead @codex"],
      ["Leave it to the votes again", "bf lead auto"],
    ],
  });

  seat = Option.String({ name: "@seat|auto", required: false });

  protected async run(): Promise<void> {
    const { json, session } = await this.call(leadOfSession, { seat: this.seat });
    const votes = Object.entries(json.votes).map(([seat, writer]) => `@${seat} votes for @${writer}`);
    this.report(json, lines([`Lead: ${leadText(session)}`, ...votes]));
  }
}
