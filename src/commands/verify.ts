import { appendFileSync } from "node:fs";
import { Command, Option } from "clipanion";
import { EXIT, messageOf, usageError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { toMilliseconds } from "../base/time.ts";
import { verifyAgainst } from "../verify/against-base.ts";
import { baseAnnotations, baseSummary } from "../verify/ci-report.ts";
import type { Running } from "../verify/commands.ts";
import {
  commandProgress,
  consentOn,
  isReviewCutShort,
  seatFailures,
  verifyHint,
  verifyText,
  verifyWarnings,
} from "../verify/text.ts";
import { verify } from "../verify/verify.ts";
import { SeatsCommand } from "./base.ts";
import { formatFrom } from "./input.ts";

export class VerifyCommand extends SeatsCommand {
  static paths = [["verify"]];
  static usage = Command.Usage({
    details: `
      Runs the tasks' \`Verify:\` commands in your working tree. One that passes is proven in a private copy: it must fail with the work taken out, and pass with it put back. Then one seat reads the diff in a fresh chat. With no task named, it takes those that are built, failed or stale, the next to build, and any other that seems to be begun. Results are committed to the session; \`bf tasks\` lists them.

      A command is shown and asked about first, once for each exact text in a plan. With no terminal, nothing runs without \`--yes\`. It exits with 1 if a command fails.

      \`--base\` is for a pull request's CI: it runs and proves the ticked tasks' commands as that branch has them, fails if the plan was changed beyond ticks, calls no model and records nothing. An amendment that comes with no code passes.
    `,
    examples: [
      ["Check what has been built", "bf verify"],
      ["Check two tasks, and choose who reads the diff", "bf verify T2 T3 @claude"],
      ["Check a pull request in GitHub Actions", "bf verify --base origin/main --yes --format github"],
    ],
  });

  yes = Option.Boolean("-y,--yes", false, { description: "Run the commands without asking" });
  noReview = Option.Boolean("--no-review", false, { description: "Run the commands only" });
  noProof = Option.Boolean("--no-proof", false, { description: "Run each command once, and not without the work" });
  timeout = Option.String("--timeout", { description: "How long each command may take, such as 90s (default: 10m)" });
  since = Option.String("--since", { description: "Measure the work from this commit, not the plan's base" });
  base = Option.String("--base", { description: "Use the plan as this branch has it" });
  format = Option.String("--format", { description: "text, json, or with --base github for workflow annotations" });
  words = Option.Rest({ name: "task or @seat" });

  protected async run(): Promise<number> {
    const format = formatFrom(this.format, this.json);
    const base = this.base ?? (format === "github" ? this.context.env.GITHUB_BASE_REF || undefined : undefined);
    const [seat, second] = this.words.filter((word) => word.startsWith("@"));
    const tasks = this.words.filter((word) => !word.startsWith("@"));
    const timeoutMs = this.timeout === undefined ? undefined : toMilliseconds(this.timeout);
    const refuse = (problem: string, hint: string) => usageError("usage", problem, hint);
    if (format === "github" && base === undefined) throw refuse("There is no base branch.", "Name it with --base.");
    if (second !== undefined) throw refuse("One seat reads the diff.", "Run it again for another's opinion.");
    if (seat !== undefined && (this.noReview || base !== undefined)) {
      throw refuse(
        `No seat reads the diff with ${this.noReview ? "--no-review" : "--base"}.`,
        "Leave out one of them.",
      );
    }
    if (this.timeout !== undefined && timeoutMs === undefined) {
      throw refuse(`"${oneLine(this.timeout, 40)}" is not a time.`, "Give one such as 90s or 15m, from 1s to 24h.");
    }

    const progress = commandProgress(this.screen);
    const running = {
      consent: consentOn(this.context, this.yes),
      onCommand: progress.hear,
      timeoutMs,
      tasks,
      proof: !this.noProof,
    };
    try {
      return await (base === undefined
        ? this.verifyWorkingTree(running, seat)
        : this.verifyForCi(base, running, format));
    } finally {
      progress.close();
    }
  }

  override async execute(): Promise<number> {
    this.json ||= this.format?.toLowerCase() === "json";
    return super.execute();
  }

  private async verifyWorkingTree(running: Running, seat: string | undefined): Promise<number> {
    const request = { ...running, seat, review: !this.noReview, since: this.since };
    const result = await this.call(verify, request);
    this.report(result.json, verifyText(this.screen, result));
    for (const warning of verifyWarnings(result, request)) this.warn(warning);
    // Without `--json`, the council's display has shown these already.
    if (this.json) for (const failure of seatFailures(result)) this.warn(failure);
    if (result.interrupted) return EXIT.interrupted;
    this.hint(verifyHint(result));
    return result.json.ok && !isReviewCutShort(result) ? EXIT.done : EXIT.failed;
  }

  private async verifyForCi(base: string, running: Running, format: string): Promise<number> {
    const { json, interrupted } = await this.call(verifyAgainst, { ...running, base });
    const summary = baseSummary(json);
    this.reportVerbatim(json, format === "github" ? `${baseAnnotations(json)}\n${summary}` : summary);
    const page = format === "github" && this.context.env.GITHUB_STEP_SUMMARY;
    try {
      if (page) appendFileSync(page, summary);
    } catch (error) {
      this.warn(`The summary could not be added to the job's page: ${messageOf(error)}`);
    }
    return interrupted ? EXIT.interrupted : json.ok ? EXIT.done : EXIT.failed;
  }
}
