import { Command, Option } from "clipanion";
import { EXIT, usageError } from "../base/errors.ts";
import { bf, commandLine } from "../base/hints.ts";
import { escapeControls } from "../base/text.ts";
import { doctor } from "../setup/doctor.ts";
import { doctorHint, doctorText } from "../setup/doctor-text.ts";
import { liveCheck } from "../setup/live-check/live-check.ts";
import { liveFaults, liveHint, liveTable } from "../setup/live-check/text.ts";
import { reportError } from "../terminal/errors.ts";
import { BfCommand } from "./base.ts";

export class DoctorCommand extends BfCommand {
  static paths = [["doctor"]];
  static usage = Command.Usage({
    details: `
      Checks git, your identity, the config, and each CLI's presence, version and login. It says what each seat can see, and names whatever in your settings would stop a seat or bill an API key. It calls no model, and exits with 1 if it finds an error.

      \`--live\` instead spends two short turns of each seat, in a throwaway repository. It checks that the seat reads a file, cannot read an ignored one or one outside, cannot write, ends with a valid footer, sends an edit that applies, and resumes. Its table has no secret or path, so it can go into a bug report.
    `,
    examples: [
      ["Check this machine", "bf doctor"],
      ["Try the seats with their real models", "bf doctor --live"],
      ["Try an agent before you seat it", "bf doctor --live @gemini"],
    ],
  });

  gateway = Option.String("--gateway", {
    description: "use or ignore: on this clone, the gateway that the repository's Claude settings name",
  });
  live = Option.Boolean("--live", false, { description: "Spend a few calls to try each seat's model" });
  seats = Option.Rest({ name: "@seat" });

  protected async run(): Promise<number> {
    const { gateway } = this;
    if (this.live && gateway === undefined) return this.tryLive();
    if (this.live) throw usageError("usage", "--live does not go with --gateway.", "Run one, and then the other.");
    if (this.seats.length > 0) {
      throw usageError(
        "usage",
        `${commandLine("doctor")} takes seats only with --live.`,
        `For example: ${bf("doctor --live @codex")}.`,
      );
    }
    if (gateway !== undefined && gateway !== "use" && gateway !== "ignore") {
      throw usageError("usage", "--gateway takes `use` or `ignore`.", `See the gateway with ${bf("doctor")}.`);
    }
    const { json } = await doctor(this.options, { gateway });
    this.report(json, doctorText(this.screen, json.checks));
    if (json.ok) this.hint(doctorHint());
    return json.ok ? EXIT.done : EXIT.failed;
  }

  private async tryLive(): Promise<number> {
    const { screen, seats } = this;
    const announce = (text: string) => screen.note(escapeControls(text));
    const { json, failures } = await this.withEchoOff(() => liveCheck(this.options, { seats, announce }));
    const { version } = this.context;
    this.reportVerbatim({ ...json, version }, liveTable(version, json));
    for (const { seat, message, remedy } of failures) {
      reportError(screen, { message: `@${seat}: ${message}`, hint: remedy, exit: EXIT.failed });
    }
    for (const fault of liveFaults(json)) this.warn(fault);
    if (json.ok) this.hint(liveHint());
    return json.ok ? EXIT.done : EXIT.failed;
  }
}
