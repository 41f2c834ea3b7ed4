import { Command, Option } from "clipanion";
import { EXIT, usageError } from "../base/errors.ts";
import { escapeControls } from "../base/text.ts";
import { check } from "../check/check.ts";
import { checkAnnotations, checkText } from "../check/text.ts";
import { BfCommand } from "./base.ts";
import { formatFrom } from "./input.ts";

export class CheckCommand extends BfCommand {
  static paths = [["check"]];
  static usage = Command.Usage({
    details: `
      Needs no model, account or git identity. With no argument it checks the current session; with none of those, the sessions that this checkout changes, else all that it holds. Finding no plan is an error.

      Errors, with exit code 1: no tasks, a repeated task id, an unknown or circular dependency, a \`path:line\` that did not exist, an open blocker.

      Warnings: a task with no way to verify it, a placeholder, no sign-off for this text, and cited files that have changed since the plan was written.
    `,
    examples: [
      ["Check the current session's plan", "bf check"],
      ["Check any Markdown plan", "bf check docs/plan.md"],
      ["Annotate a pull request, and fail on warnings too", "bf check --strict --format github"],
    ],
  });

  strict = Option.Boolean("--strict", false, { description: "Count warnings as errors" });
  format = Option.String("--format", { description: "text, json, or github for workflow annotations" });
  target = Option.String({ name: "session|file", required: false });

  protected async run(): Promise<number> {
    const format = formatFrom(this.format, this.json);
    if (this.target !== undefined && this.session !== undefined) {
      throw usageError("usage", "The plan was named both as an argument and with --session.", "Name it one way only.");
    }
    this.json = format === "json";

    const checked = await check(this.options, {
      target: this.target,
      strict: this.strict,
      relativeTo: this.context.cwd,
    });
    for (const note of checked.notes) this.screen.note(escapeControls(note));
    this.reportVerbatim(
      checked.json,
      format === "github" ? checkAnnotations(checked) : checkText(this.screen, checked),
    );
    return checked.json.ok ? EXIT.done : EXIT.failed;
  }
}
