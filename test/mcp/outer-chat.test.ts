import { join } from "node:path";
import { expect, test } from "vitest";
import { typedInClaude, typedInCodex } from "../../src/mcp/outer-chat.ts";
import { scratchDir, writeFiles } from "../support/scratch.ts";
import { CLAUDE, CODEX, chatFile } from "./chats.ts";

function typed(read, records) {
  const dir = scratchDir();
  writeFiles(dir, { chat: `${chatFile(records)}{"half a rec` });
  return read(join(dir, "chat")).map(({ text }) => text);
}

const { prompt, command, reply, entered, queued, answered, sentBack, refused, approved, user } = CLAUDE;
const earlier = [prompt("Earlier talk", "default"), reply];
const local = { rowSource: "local" };

test.each([
  ["prompts in plan mode", [...earlier, prompt("A"), entered, reply, prompt("B"), sentBack], ["A", "B"]],
  ["the prompt in whose turn the mode began", [...earlier, prompt("A", "auto"), entered, prompt("B")], ["A", "B"]],
  ["only what follows an approval", [prompt("A"), refused("B"), approved, prompt("C"), entered], ["C"]],
  ["nothing, for a second plan in one turn", [prompt("A"), approved, entered], []],
  [
    "answers, queued messages and refusals",
    [...earlier, prompt("A"), answered({ "Which format?": "CSV" }), queued("B"), refused("C")],
    ["A", "> Which format?\n\nCSV", "B", "C"],
  ],
  [
    "the arguments of /plan and of a skill",
    [...earlier, command("fix", "Earlier"), command("plan", "A", local), entered, command("spec", "B"), prompt("C")],
    ["A", "B", "C"],
  ],
  [
    "nothing that the CLI, a task or a sub-agent wrote",
    [
      prompt("A"),
      command("model", "opus", local),
      user("<local-command-stdout>Set</local-command-stdout>"),
      user("<bash-input>env</bash-input>"),
      user("A skill's text", { isMeta: true }),
      user("A summary", { isCompactSummary: true }),
      user("A task", { isSidechain: true }),
      user("It has finished", { origin: { kind: "task-notification" } }),
      queued("From a peer", { origin: { kind: "peer" } }),
      user([{ type: "text", text: "[Request interrupted by user]" }]),
      prompt([{ type: "text", text: "<ide_selection>code</ide_selection>" }, { type: "image" }, { text: "B" }]),
    ],
    ["A", "B"],
  ],
  ["nothing that was rewound", [prompt("A"), reply, prompt("B"), reply, { ...prompt("C"), parentUuid: 1 }], ["A", "C"]],
  ["the last prompt, where no mode is named", [user("Earlier"), reply, user("A")], ["A"]],
])("from Claude Code: %s", (_, records, words) => {
  expect(typed(typedInClaude, records)).toEqual(words);
});

test("from Codex: the messages and answers of the last run of plan-mode turns", () => {
  const { turn, item, context, rewound } = CODEX;
  const said = (mode, text) => [turn(mode), context, item("UserMessage", text), item("AgentMessage", "Its words")];
  const records = [
    ...said("plan", "An earlier plan"),
    ...said("default", "Implement the plan."),
    ...said("plan", "A"),
    CODEX.answered("Which format?", "CSV"),
    ...said("plan", "Taken back"),
    rewound(1),
    ...said("plan", "B"),
    item("HookPrompt", "F1"),
  ];
  expect(typed(typedInCodex, records)).toEqual(["A", "> Which format?\n\nCSV", "B"]);
});

test("a chat that cannot be read has no words", () => {
  expect([typedInClaude(""), typedInCodex(scratchDir())]).toEqual([[], []]);
});
