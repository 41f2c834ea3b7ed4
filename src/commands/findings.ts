import { Command, Option } from "clipanion";
import { openFindings } from "../transcript/standing.ts";
import { findingJson, findingsHint, findingsText } from "../ui/findings.ts";
import { BfCommand } from "./base.ts";

export default class FindingsCommand extends BfCommand {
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
    const { session, located } = await this.view();
    const standing = openFindings(session);
    const findings = this.open ? standing : session.findings;
    await this.reportLong(
      { session: located.name, findings: findings.map(findingJson) },
      () => findingsText(this.screen, findings) || `No ${this.open ? "open " : ""}findings.\n`,
    );
    if (standing.length > 0) this.hint(`\n${findingsHint(session)}`);
  }
}
