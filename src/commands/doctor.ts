import { Command } from "clipanion";
import { EXIT } from "../base/errors.ts";
import { examine } from "../setup/doctor.ts";
import { doctorText } from "../ui/doctor.ts";
import { BfCommand } from "./base.ts";

export default class DoctorCommand extends BfCommand {
  static usage = Command.Usage({
    details: `
      Checks git, your identity, the config, and each CLI's presence, version and login. It warns if an API key in the environment would be billed instead of a subscription. It calls no model, and exits with 1 if it finds an error.
    `,
    examples: [["Check this machine", "bf doctor"]],
  });

  protected async run(): Promise<number> {
    const checks = await examine(this.cwd, this.context.env);
    const ok = checks.every(({ state }) => state !== "error");
    this.report({ ok, checks }, doctorText(this.screen, checks));
    if (ok) this.hint('\nNo errors. Next: bf ask "your question"');
    return ok ? EXIT.done : EXIT.failed;
  }
}
