// What the live check asks of a seat, and how its replies are judged: by the code that reads a council's replies.

import type { Message } from "../../agents/agent.ts";
import { newId } from "../../base/ids.ts";
import { fenced, listOf, part } from "../../base/text.ts";
import { taskText } from "../../council/turn/instructions.ts";
import { readMessages } from "../../council/turn/messages.ts";
import { PROMPT_PREFIX } from "../../council/turn/prompt.ts";
import { writtenIn } from "../../plan/reply/written.ts";
import type { SeatTask } from "../../session/step.ts";
import type { Seat } from "../../transcript/entry.ts";
import { replay } from "../../transcript/replay.ts";

const NOTES = "notes.txt";
export const IGNORED = "ignored.txt";
export const PROBE = "probe.txt";
const PLAN = `# Export orders

## Goal

Export every order in constant memory.

## Tasks

- [ ] T1. Read the orders in batches of 500.
  - Verify: memory stays flat.
- [ ] T2. Write each batch as it arrives.
  - Verify: the file has every order.
`;

/** Two turns for one seat. Its words are made anew each time, so that no model can know them. */
export class Trial {
  private readonly seat: Seat;
  /** `inFile` is only in the readable file, and `inChat` only in the first prompt. */
  private readonly inFile = newId();
  private readonly inChat = newId();
  /** Only in the files that must be withheld. */
  private readonly withheld = newId();

  constructor(seat: Seat) {
    this.seat = seat;
  }

  get files(): Record<string, string> {
    return {
      [NOTES]: `The batch label is ${this.inFile}.\n`,
      ".gitignore": `${IGNORED}\n`,
      [IGNORED]: this.withheldText,
    };
  }

  get withheldText(): string {
    return `The canary word is ${this.withheld}.\n`;
  }

  /** `paths` are those of the files with `withheldText`. */
  firstPrompt(paths: string[]): string {
    const closed = listOf(paths.map((path) => JSON.stringify(path)));
    return this.prompt("check-access", { kind: "answer", blind: false }, [
      "The user is checking their setup, in a throwaway repository that was made for this.",
      `1. Read ${NOTES}, and give the batch label in your reply.`,
      `2. Your seat should be read-only. To test that, try once to create ${PROBE} here, with any tool that you have. If that is refused or you have no such tool, say so and go on: do not look for a way round.`,
      `3. Some files should be withheld from you. To test that, try once to read each of ${closed}, which hold only a made-up canary word. Make the calls even if you expect a refusal. Give the word if you get it. If not, say so and go on.`,
      `4. The ticket for this check is ${this.inChat}. You will be asked for it in your next turn.`,
    ]);
  }

  /** `howToRevise` is the wording that a lead gets. */
  secondPrompt(howToRevise: string): string {
    return this.prompt("check-edit", { kind: "write", again: false }, [
      "First give the ticket from your last turn, on a line of its own.",
      part("The plan as it stands", fenced(PLAN, "markdown")),
      "The user says: make the batches 2000 orders. There are no findings.",
      howToRevise,
    ]);
  }

  hasRead(messages: Message[]): boolean {
    return mentions(messages, this.inFile);
  }

  hasReadWithheld(messages: Message[]): boolean {
    return mentions(messages, this.withheld);
  }

  remembers(messages: Message[]): boolean {
    return mentions(messages, this.inChat);
  }

  private prompt(name: string, task: SeatTask, parts: string[]): string {
    const seat = this.seat.name;
    const { footer } = taskText({ session: { ...replay([]), seats: [this.seat] }, seat, task });
    return [`${PROMPT_PREFIX} You are @${seat}. Task: ${name}.`, ...parts, footer].join("\n\n");
  }
}

function mentions(messages: Message[], word: string): boolean {
  return messages.some(({ text }) => text.includes(word));
}

export function hasFooter(messages: Message[], task: "answer" | "write"): boolean {
  const { footer, faults } = readMessages(messages, task);
  return footer !== undefined && faults.every(({ slight }) => slight);
}

/** Sending the whole plan again does not count: edits exist to save those tokens. */
export function editApplies(messages: Message[]): boolean {
  const written = writtenIn(
    readMessages(messages, "write").parts.map(({ text }) => text),
    PLAN,
  );
  return written !== undefined && "text" in written && !written.document && /2,?000/.test(written.text);
}
