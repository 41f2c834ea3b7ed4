import { Command, Option } from "clipanion";
import { usageError } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { nextStep } from "../council/floor/next-step.ts";
import { isRunning } from "../council/running.ts";
import { decide } from "../session/decide.ts";
import type { Session } from "../transcript/session.ts";
import { fold, roomOn } from "../ui/fold.ts";
import { BfCommand } from "./base.ts";
import { readInput, strayLabel } from "./input.ts";

const EXAMPLE = 'bf decide "Use the outbox table; no new broker"';

export default class DecideCommand extends BfCommand {
  static usage = Command.Usage({
    details: `
      Records your ruling as R1, R2 and so on. It calls no model, and does not wait for a turn that is running. The ruling stands in every later draft, review and briefing until you replace it. If there is no session, it starts one.
    `,
    examples: [
      ["Settle a point", EXAMPLE],
      ["Answer a seat's question", 'bf decide --answers Q1 "Keep 30 days"'],
      ["Change your mind", 'bf decide --replaces R2 "Keep 90 days"'],
      ["Read the ruling from standard input", "cat constraints.md | bf decide -"],
    ],
  });

  answers = Option.String("--answers", { description: "The open question that this answers, such as Q1" });
  replaces = Option.String("--replaces", { description: "The ruling that this replaces, such as R2" });
  file = Option.String("--file", { description: "Read the ruling from this file" });
  words = Option.Rest({ name: "ruling" });

  protected async run(): Promise<void> {
    const { words, file, cwd, answers, replaces } = this;
    const stray = strayLabel(words);
    if (stray && !stray.startsWith("F")) {
      const option = stray.startsWith("Q") ? "--answers" : "--replaces";
      const hint = `Use bf decide ${option} ${stray} "…". If the ruling starts with "${stray}", put all of it in quotes.`;
      throw usageError("usage", `${stray} needs ${option} before it. Nothing was changed.`, hint);
    }
    const text = await readInput(this.context, { what: "ruling", words, file, cwd, example: EXAMPLE });
    const workspace = await this.workspace();
    const { name, session, ruling } = await decide(workspace, { text, answers, replaces });
    const { label, ref, entry } = ruling;
    const question = session.questions.find(({ answer }) => answer === entry)?.label ?? null;
    const old = session.rulings.find(({ replacedBy }) => replacedBy === ruling)?.label ?? null;
    const notes = `${question ? `, answering ${question}` : ""}${old ? `, replacing ${old}` : ""}`;
    this.report(
      { session: name, id: label, ref, text: entry.body, answers: question, replaces: old },
      fold(`Recorded ${label}${notes}: ${oneLine(entry.body)}\n`, roomOn(this.screen)),
    );
    const running = isRunning(workspace.repo, name);
    this.hint(running ? "The council is running, and gets it with its next turn." : `Next: ${moveAfter(session)}`);
  }
}

function moveAfter(session: Session): string {
  const step = nextStep(session);
  if (step.kind !== "pause" || step.reason === "blocked") return "bf continue";
  return session.plan ? "bf draft to bring the plan in line" : 'bf ask "…", or bf draft';
}
