// Records of a user's own chat, with the fields that Claude Code 2.1.358 and Codex 0.177.3 write.

const user = (content, more = {}) => ({ type: "user", message: { role: "user", content }, ...more });
const human = { origin: { kind: "human" } };
const result = (more) => user([{ type: "tool_result", content: "A tool's output" }], more);

export const CLAUDE = {
  user,
  prompt: (text, permissionMode = "plan") => user(text, { ...human, permissionMode }),
  command: (name, args, more = human) =>
    user(`<command-name>/${name}</command-name>\n<command-args>${args}</command-args>`, more),
  reply: { type: "assistant", message: { content: [{ type: "text", text: "The agent's words" }] } },
  entered: { type: "attachment", attachment: { type: "plan_mode" } },
  queued: (prompt, more = human) => ({
    type: "attachment",
    attachment: { type: "queued_command", commandMode: "prompt", prompt, ...more },
  }),
  answered: (answers) => result({ toolUseResult: { questions: [], answers } }),
  sentBack: result({ toolUseResult: "Error: PreToolUse:ExitPlanMode hook error: F1" }),
  refused: (userFeedback) => result({ toolUseResult: "Error: rejected", userFeedback }),
  approved: result({ toolUseResult: { plan: "# One\n", isAgent: false } }),
};

const event = (payload) => ({ type: "event_msg", payload });

export const CODEX = {
  turn: (mode) => event({ type: "task_started", collaboration_mode_kind: mode }),
  item: (type, text) => event({ type: "item_completed", item: { type, content: [{ type: "text", text }] } }),
  context: { type: "response_item", payload: { type: "message", role: "user", content: [{ text: "<environment>" }] } },
  answered: (question, answer) => ({
    type: "retained_context",
    payload: { type: "verified_answer", questions: [{ question, answer }] },
  }),
  rewound: (num_turns) => event({ type: "thread_rolled_back", num_turns }),
};

/** Each record is the child of the one before, unless it names another by its index. */
export function chatFile(records) {
  const linked = records.map((record, at) => ({ uuid: at, parentUuid: at > 0 ? at - 1 : null, ...record }));
  return linked.map((record) => `${JSON.stringify(record)}\n`).join("");
}
