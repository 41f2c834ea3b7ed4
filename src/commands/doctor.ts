import { Command, Option } from "clipanion";
import { EXIT, usageError } from "../base/errors.ts";
import { doctorText } from "../ui/doctor.ts";
import { nextLine } from "../ui/next.ts";
import { BfCommand } from "./base.ts";

export default class DoctorCommand extends BfCommand {
  static usage = Command.Usage({
    details: `
      Checks git, your identity, the config, and each CLI's presence, version and login, and names whatever in your settings would stop a seat or bill an API key. It calls no model, and exits with 1 if it finds an error.
    `,
    examples: [["Check this machine", "bf doctor"]],
  });

  gateway = Option.String("--gateway", {
    description: "use or ignore: on this clone, the gateway that the repository's Claude settings name",
  });

  protected async run(): Promise<number> {
    const { gateway } = this;
    if (gateway !== undefined && gateway !== "use" && gateway !== "ignore") {
      throw usageError("usage", "--gateway takes `use` or `ignore`.", "See the gateway with `bf doctor`.");
    }
    const { json } = await this.bf.doctor({ gateway });
    this.report(json, doctorText(this.screen, json.checks));
    if (json.ok) this.hint(`\nNo errors. ${nextLine(this.spell, {})}`);
    return json.ok ? EXIT.done : EXIT.failed;
  }
}
