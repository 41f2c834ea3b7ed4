import { Command, Option } from "clipanion";
import { usageError } from "../base/errors.ts";
import { commandLine } from "../base/hints.ts";
import { listOf, oneLine } from "../base/text.ts";
import { nextLine } from "../council/display/next.ts";
import { decide } from "../session/changes/decide.ts";
import { refOfRecord } from "../why/named.ts";
import { BfCommand } from "./base.ts";
import { readInput, strayLabel } from "./input.ts";

const EXAMPLE = 'decide "Use the outbox table; no new broker"';

export class DecideCommand extends BfCommand {
  static paths = [["decide"]];
  static usage = Command.Usage({
    details: `
      Records your ruling as R1, R2 and so on. It calls no model, and does not wait for a turn that is running. The ruling stands in every later draft, review and briefing until you replace it. If there is no session, it starts one.

      Replacing one side of a conflict replaces every side, and so settles it.
    `,
    examples: [
      ["Settle a point", `bf ${EXAMPLE}`],
      ["Answer a seat's question", 'bf decide --answers Q1 "Keep 30 days"'],
      ["Take the answer that the seat recommended", "bf decide Q1"],
      ["Reverse a decision of the council", 'bf decide --replaces D1 "Poll; no webhooks"'],
      ["Change your mind", 'bf decide --replaces R2 "Keep 90 days"'],
      ["Read the ruling from standard input", "cat constraints.md | bf decide -"],
    ],
  });

  answers = Option.String("--answers", { description: "The open question that this answers, such as Q1" });
  replaces = Option.String("--replaces", {
    description: "The ruling or decision that this replaces, such as R2 or D1",
  });
  files = Option.Array("--file", [], { description: "Read the ruling from this file" });
  words = Option.Rest({ name: "ruling" });

  protected async run(): Promise<void> {
    const { words, files, replaces } = this;
    const stray = strayLabel(words);
    const isAlone = words.length === 1 && /^q\d+(-\w{6})?$/i.test(words[0] ?? "") && this.answers === undefined;
    // Not every label is a mistake: `bf decide D3 draws the charts` is a ruling, and no option takes a finding.
    const isWord = stray?.startsWith("F") || (stray?.startsWith("D") && words.length > 2);
    if (stray && !isWord && !isAlone) {
      const option = stray.startsWith("Q") ? "--answers" : "--replaces";
      const hint = `Use ${commandLine(`decide ${option} ${stray} "…"`)}. If the ruling starts with "${stray}", put all of it in quotes.`;
      throw usageError("usage", `${stray} needs ${option} before it. Nothing was changed.`, hint);
    }
    const answers = isAlone ? stray : this.answers;
    const takesAdvice = answers !== undefined && files.length === 0 && (isAlone || words.length === 0);
    const text = takesAdvice ? undefined : await readInput(this, "ruling", EXAMPLE);
    const { json, session, running } = await this.call(decide, { text, answers, replaces }, refOfRecord);
    const notes = `${json.answers ? `, answering ${json.answers}` : ""}${json.replaces ? `, replacing ${listOf(json.retires)}` : ""}`;
    this.report(json, `Recorded ${json.id}${notes}: ${oneLine(json.text)}\n`);
    this.hint(running ? "The council is running, and gets it with its next turn." : nextLine({ session }));
  }
}
