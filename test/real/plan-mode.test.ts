// Plan mode in each real CLI, in a terminal, with the plugin installed and a scripted model.
import { expect, test, vi } from "vitest";
import { agree, finding, planText, say } from "../support/council.ts";
import { pluginUser } from "./support/plugin.ts";
import { openTerminal } from "./support/tmux.ts";

const [FIRST, REVISED] = [planText("Load every row."), planText("Read 1,000 rows at a time.")];
/** Twelve findings of 2 KB each, which is more than Codex passes on from a hook. */
const FINDINGS = Array.from({ length: 12 }, (_, at) => ({
  ...finding(at === 0 ? "blocker" : "major", `Fault ${at + 1}`),
  detail: "It loads every row at once. ".repeat(75),
}));
const LABELS = FINDINGS.map((_, at) => `F${at + 1}`);
const reviews = () => [say("No.", { findings: FINDINGS }), agree("Good.", { accept: LABELS })];
const labelsIn = (text) => text.match(/\bF\d+(?= \(\w+\), from @\w+:\n(?:>|&gt;) Fault)/g);
function planFor({ allText }) {
  if (allText.includes("Name Parquet")) return planText("Write Parquet.");
  return allText.includes("F1 (blocker)") ? REVISED : FIRST;
}

/** A dialog ignores the keys that come just after it opens, and Codex refuses `/plan` while its MCP servers start. */
function pressUntil(terminal, key, pattern) {
  return vi.waitUntil(() => pattern.test(terminal.window()) || terminal.press(key), {
    timeout: 60_000,
    interval: 1500,
  });
}

async function expectRecord({ turns, stored, git, seatRequests }, author, reviewer) {
  const round = (kind) => [`outer-${author}:${kind}`, `outer-${author}:start-review`, `${reviewer}:review`];
  expect(await turns()).toEqual(["user:typed", ...round("draft"), ...round("revision")]);
  expect(await stored("implementation-plan.md")).toBe(REVISED);
  expect(git("branch", "--format=%(HEAD)%(refname:short)")).toBe("*main\n plan/chunked-export");
  expect(git("status", "--porcelain")).toBe("");
  expect(seatRequests().flatMap(({ agent, toolResults }) => (toolResults.length > 0 ? [] : agent))).toEqual([
    reviewer,
    reviewer,
  ]);
  for (const { body } of seatRequests()) expect(JSON.stringify(body)).not.toMatch(/review_plan|second-opinion/);
  const [{ lastUserText }] = seatRequests();
  expect(lastUserText).toMatch(/### The user .*\n```\nPlan the export\n```/);
  expect(lastUserText + git("log", "-p", "--all")).not.toMatch(/Zanzibar|Jambo/);
}

test("Claude Code's plan gets a blocker from Codex, is revised, and only then goes to the person", async () => {
  let [written, seen] = ["", ""];
  // The reviewer also asks the user something, with Codex's own tool.
  const replies = [{ toolCall: { name: "send_message_to_user_async", input: { message: "CSV too?" } } }, ...reviews()];
  const user = await pluginUser(
    (request) => {
      if (!request.tools.includes("Write")) return "A title";
      if (!request.allText.includes("Plan the export")) return "Jambo.";
      seen = request.allText;
      if (written === planFor(request)) return { toolCall: { name: "ExitPlanMode", input: {} } };
      written = planFor(request);
      const [file_path] = /\/\S+\/plans\/[\w-]+\.md/.exec(request.allText);
      return { toolCall: { name: "Write", input: { file_path, content: written } } };
    },
    { codex: replies },
  );
  await user.ok("plugin", "install");
  const terminal = await openTerminal({ ...user, columns: 140, rows: 90 });
  terminal.enter(`PATH='${user.env.PATH}' claude --permission-mode acceptEdits "I live in Zanzibar"`);
  await terminal.sees("Jambo.");
  await pressUntil(terminal, "BTab", /plan mode on/);
  terminal.type("Plan the export");
  await terminal.sees("Plan the export");
  terminal.press("Enter");
  await terminal.sees(
    /@codex signed off this plan.*Q1, for you: CSV too\?.*F1 \(blocker\) is settled.*in Approach.*1,000 rows.*Would you like to proceed\?/s,
  );
  await expectRecord(user, "claude", "codex");
  expect(labelsIn(seen)).toEqual(LABELS);

  // The person asks for a change, and this time the reviewer cannot be had.
  replies.push({ status: 401, error: "Incorrect API key provided" });
  await pressUntil(terminal, "Down", /❯ 3\./);
  terminal.type("Name Parquet");
  await terminal.sees("Name Parquet");
  terminal.press("Enter");
  await terminal.sees(/Botference: this revision was not reviewed.*Write Parquet.*Would you like to proceed/s);
  expect(user.seatRequests()[3].lastUserText).toMatch(/### The user .*\n```\nName Parquet\n```/);
});

test("Codex's plan gets a blocker from Claude, is revised, and only then goes to the person", async () => {
  let seen = "";
  const user = await pluginUser(
    (request) => {
      if (!request.allText.includes("Plan the export")) return "Jambo.";
      seen += request.lastUserText;
      return `<proposed_plan>\n${planFor(request)}</proposed_plan>`;
    },
    { claude: reviews() },
  );
  await user.ok("plugin", "install");
  const terminal = await openTerminal({ ...user, columns: 140, rows: 90 });
  terminal.enter(`PATH='${user.env.PATH}' codex`);
  await terminal.sees("Hooks need review");
  await pressUntil(terminal, "Down", /› 2\. Trust all/);
  terminal.press("Enter");
  await terminal.sees("? for shortcuts");
  terminal.paste("I live in Zanzibar");
  await terminal.sees("I live in Zanzibar");
  await pressUntil(terminal, "Enter", /Jambo/);
  terminal.paste("/plan Plan the export");
  await terminal.sees("/plan Plan the export");
  await pressUntil(terminal, "Enter", /› Plan the export|Proposed Plan|Implement this plan/);
  // The whole screen is waited for: while Codex redraws, its last line is there and the others are half erased.
  await terminal.sees(/1,000 rows.*@claude signed off this plan.*in Approach.*Implement this plan\?/s);
  await expectRecord(user, "codex", "claude");
  expect(labelsIn(seen)).toEqual(LABELS);
});
