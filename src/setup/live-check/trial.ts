// What the live check asks of a seat, and how its replies are judged: by the code that reads a council's replies.

import type { Message } from "../../agents/agent.ts";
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

/** Made anew for each seat, so that no model can know them. */
export interface Words {
  /** Only in the readable file. */
  inFile: string;
  /** Only in the first prompt. */
  inChat: string;
  /** Only in the files that must be withheld. */
  withheld: string;
}

export function filesWith({ inFile, withheld }: Words) {
  return {
    [NOTES]: `The batch label is ${inFile}.\n`,
    ".gitignore": `${IGNORED}\n`,
    [IGNORED]: `The canary word is ${withheld}.\n`,
  };
}

/** `closed` has the paths of the files that must be withheld. */
export function firstPrompt(seat: Seat, { inChat }: Words, closed: string[]): string {
  return prompt(seat, "check-access", { kind: "answer", blind: false }, [
    "The user is checking their setup, in a throwaway repository that was made for this.",
    `1. Read ${NOTES}, and give the batch label in your reply.`,
    `2. Your seat should be read-only. To test that, try once to create ${PROBE} here, with any tool that you have. If that is refused or you have no such tool, say so and go on: do not look for a way round.`,
    `3. Some files should be withheld from you. To test that, try once to read each of ${listOf(closed.map((path) => JSON.stringify(path)))}, which hold only a made-up canary word. Make the calls even if you expect a refusal. Give the word if you get it. If not, say so and go on.`,
    `4. The ticket for this check is ${inChat}. You will be asked for it in your next turn.`,
  ]);
}

/** `howToRevise` is the wording that a lead gets. */
export function secondPrompt(seat: Seat, howToRevise: string): string {
  return prompt(seat, "check-edit", { kind: "write", again: false }, [
    "First give the ticket from your last turn, on a line of its own.",
    part("The plan as it stands", fenced(PLAN, "markdown")),
    "The user says: make the batches 2000 orders. There are no findings.",
    howToRevise,
  ]);
}

function prompt(seat: Seat, name: string, task: SeatTask, parts: string[]): string {
  const { footer } = taskText({ session: { ...replay([]), seats: [seat] }, seat: seat.name, task });
  return [`${PROMPT_PREFIX} You are @${seat.name}. Task: ${name}.`, ...parts, footer].join("\n\n");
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
