import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Command, Option } from "clipanion";
import { usageError } from "../base/errors.ts";
import { commandLine } from "../base/hints.ts";
import { bareName } from "../base/text.ts";
import { review } from "../council/planning/review.ts";
import { reviewPlan } from "../council/planning/review-outside.ts";
import { readSessionOverview } from "../room/lookups.ts";
import { SEAT_NAME } from "../transcript/schema.ts";
import { SeatsCommand } from "./base.ts";
import { readInput, typedText, warnIfPipeIgnored } from "./input.ts";

export class ReviewCommand extends SeatsCommand {
  static paths = [["review"]];
  static usage = Command.Usage({
    details: `
      With a file, or \`-\` for standard input, that text starts a session and every seat reviews it at once. The file is never changed. A revision in the same file goes on in its session, as a hand edit that the seats verify. A plan with another title, or mostly other words, starts a new one.

      Without one, the seats that did not write the session's plan review it; with no other seat, its author does, in a fresh chat. A seat that has reviewed before checks the answers to its findings and what has changed. The plan is not revised.

      A cold review runs in a fresh chat that sees only the plan, your own words and the repository.
    `,
    examples: [
      ["Review a plan that was written elsewhere", 'bf review PLAN.md --focus "the migration"'],
      ["Have a hand edit reviewed", "bf review"],
      ["Get a reading that the debate has not shaped", "bf review @codex --cold"],
    ],
  });

  cold = Option.Boolean("--cold", false, { description: "Review in a fresh chat, without the debate or findings" });
  focus = Option.String("--focus", { description: "Tell the reviewers what to look at most" });
  fresh = Option.Boolean("--new", false, { description: "Start a new session, though the file was reviewed before" });
  words = Option.Rest({ name: "file or @seat" });

  protected async run(): Promise<number> {
    const { context, cwd, cold, fresh } = this;
    const isFile = await Promise.all(this.words.map((word) => this.isFile(word)));
    const seats = this.words.filter((_, at) => !isFile[at]);
    const [path, second] = this.words.filter((_, at) => isFile[at]);
    if (second !== undefined) {
      throw usageError("usage", "A review is of one plan.", "Join several files first: `cat a.md b.md | bf review -`.");
    }
    warnIfPipeIgnored(context, this.words, commandLine("review -"));
    const focus = this.focus === undefined ? undefined : typedText(this.focus, "focus", 'review --focus "security"');
    const piped = { context, words: ["-"], files: [], cwd };
    const text = path === "-" ? await readInput(piped, "plan", "review - < PLAN.md") : undefined;
    const request = { seats, cold, focus };
    if (path === undefined && fresh) throw usageError("usage", "--new needs a plan.", "Name its file.");
    if (path === undefined) return this.runCouncil(review, request);
    return this.runCouncil(reviewPlan, { ...request, fresh, ...(text === undefined ? { path } : { text }) });
  }

  /** Whether `word` names a file and not a seat. `bf review codex` means the seat, even if a file has that name. */
  private async isFile(word: string): Promise<boolean> {
    const name = bareName(word);
    const exists = existsSync(resolve(this.cwd, word));
    if (!SEAT_NAME.test(name)) return exists || !word.startsWith("@");
    if (word.startsWith("@") || name === "all" || !exists) return false;
    const { configured, opened } = await this.call(readSessionOverview);
    return ![...configured, ...(opened?.session.seats ?? [])].some((seat) => seat.name === name);
  }
}
