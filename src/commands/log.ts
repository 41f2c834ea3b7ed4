import { Command, Option } from "clipanion";
import { log } from "../session/queries/log.ts";
import { logText } from "../session/queries/log-text.ts";
import { BfCommand } from "./base.ts";
import { wholeNumber } from "./input.ts";

export class LogCommand extends BfCommand {
  static paths = [["log"]];
  static usage = Command.Usage({
    details: "Prints the session's entries, oldest first. `--json` gives every entry with all its fields.",
    examples: [
      ["Read the last five entries", "bf log -n 5"],
      ["Unfold the caucuses", "bf log --all"],
    ],
  });

  all = Option.Boolean("--all", false, { description: "Show each caucus's debate too" });
  last = Option.String("-n,--last", { description: "Only this many entries, from the end" });

  protected async run(): Promise<void> {
    const { json, session } = await this.call(log, { last: wholeNumber("--last", this.last, { min: 1 }) });
    await this.reportLong(json, () => logText(this.screen, session, json.entries, this.all));
  }
}
