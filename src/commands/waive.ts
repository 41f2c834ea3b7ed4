import { Command, Option } from "clipanion";
import { usageError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { nextAfterFindings, nextLine } from "../council/display/next.ts";
import { dismiss, waive } from "../session/changes/waive.ts";
import { gradeOf } from "../transcript/finding.ts";
import { byLabel } from "../transcript/standing.ts";
import { BfCommand } from "./base.ts";
import { readInput, strayLabel } from "./input.ts";

const EXAMPLE = 'waive F3 "One region is enough until launch"';

export class WaiveCommand extends BfCommand {
  static paths = [["waive"]];
  static usage = Command.Usage({
    details: `
      A waived finding no longer stops \`bf finalize\` or fails \`bf check\`. It stays in \`decisions.md\` and in the builder's brief, with your reason and the objection in its own words. No model is called.

      One waiver also covers a finding with the same title from another seat, unless the two are about other tasks or files. Name several with commas.

      Given a question's label, it dismisses the question.
    `,
    examples: [
      ["Overrule a finding", `bf ${EXAMPLE}`],
      ["Dismiss a question", 'bf waive Q1 "The issue is pasted above"'],
      ["Overrule one point that two seats worded differently", 'bf waive F1,F4 "No rollback is needed"'],
    ],
  });

  files = Option.Array("--file", [], { description: "Read the reason from this file" });
  finding = Option.String({ name: "finding" });
  words = Option.Rest({ name: "reason" });

  protected async run(): Promise<void> {
    const { words } = this;
    const second = strayLabel(words[0] === "and" ? words.slice(1) : words);
    if (second?.startsWith(isQuestion(this.finding) ? "Q" : "F")) {
      const hint = `Waive ${second} on its own, or both as ${this.finding.replace(/,$/, "")},${second}. If the reason starts with "${second}", put all of it in quotes.`;
      throw usageError("usage", `${second} would be read as the start of the reason. Nothing was changed.`, hint);
    }
    const reason = await readInput(this, "reason", EXAMPLE);
    const [finding = "", ...also] = this.finding.split(",").filter(Boolean);
    if ([finding, ...also].some(isQuestion)) return this.dismiss([finding, ...also], reason);
    const { json, session } = await this.call(waive, { finding, also, reason });
    const labels = [json.finding, ...json.also].map(({ id }) => id);
    const waived = labels.flatMap((label) => byLabel(session.findings, label) ?? []);
    this.report(
      json,
      waived.map((each) => `Waived ${each.label} (${gradeOf(each)}): ${oneLine(each.title)}\n`).join(""),
    );
    this.hint(nextAfterFindings(session));
  }

  private async dismiss(questions: string[], reason: string): Promise<void> {
    if (!questions.every(isQuestion)) {
      throw usageError(
        "usage",
        "Findings and questions cannot share a waiver. Nothing was changed.",
        "Use a command for each.",
      );
    }
    const { json, session } = await this.call(dismiss, { questions, reason });
    this.report(json, json.questions.map(({ id, text }) => `Dismissed ${id}: ${oneLine(text)}\n`).join(""));
    this.hint(nextLine({ session }));
  }
}

function isQuestion(label: string): boolean {
  return /^\s*q\d/i.test(label);
}
