import { Command, Option } from "clipanion";
import { nextAfterFindings } from "../council/display/next.ts";
import { listFindings } from "../session/queries/findings.ts";
import { findingsText, samePointTip } from "../session/queries/findings-text.ts";
import { BfCommand } from "./base.ts";

export class FindingsCommand extends BfCommand {
  static paths = [["findings"]];
  static usage = Command.Usage({
    details: `
      A finding is open until the lead answers it, and stands until the seat that raised it closes it or you waive it. A pull-request comment stands until it is answered.
    `,
    examples: [
      ["List every finding and what became of it", "bf findings"],
      ["List those that still stand", "bf findings --open"],
    ],
  });

  open = Option.Boolean("--open", false, { description: "List only the findings that still stand" });

  protected async run(): Promise<void> {
    const { json, session, findings } = await this.call(listFindings, { open: this.open });
    await this.reportLong(
      json,
      () => findingsText(this.screen, findings, session) || `No ${this.open ? "open " : ""}findings.\n`,
    );
    if (!json.findings.some(({ stands }) => stands)) return;
    this.hint(["", ...samePointTip(session), nextAfterFindings(session)].join("\n"));
  }
}
