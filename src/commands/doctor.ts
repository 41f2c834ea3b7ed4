import { Command } from "clipanion";
import { EXIT } from "../base/errors.ts";
import { doctorText } from "../ui/doctor.ts";
import { nextLine } from "../ui/next.ts";
import { BfCommand } from "./base.ts";

export default class DoctorCommand extends BfCommand {
  static usage = Command.Usage({
    details: `
      Checks git, your identity, the config, and each CLI's presence, version and login. It warns if an API key in the environment would be billed instead of a subscription. It calls no model, and exits with 1 if it finds an error.
    `,
    examples: [["Check this machine", "bf doctor"]],
  });

  protected async run(): Promise<number> {
    const { json } = await this.bf.doctor();
    this.report(json, doctorText(this.screen, json.checks));
    if (json.ok) this.hint(`\nNo errors. ${nextLine(this.spell, {})}`);
    return json.ok ? EXIT.done : EXIT.failed;
  }
}
