// Plan mode in each real CLI, in a terminal, with the plugin installed and a scripted model.
import { expect, test, vi } from "vitest";
import { agree, finding, planText, say } from "../support/council.ts";
import { pluginUser } from "./support/plugin.ts";
import { openTerminal } from "./support/tmux.ts";

const [FIRST, REVISED] = [planText("Load every row."), planText("Read 1,000 rows at a time.")];
const reviews = () => [say("No.", { findings: [finding("blocker", "Unbounded")] }), agree("Good.", { accept: ["F1"] })];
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
  expect(await turns()).toEqual([...round("draft"), ...round("revision")]);
  expect(await stored("implementation-plan.md")).toBe(REVISED);
  expect(git("branch", "--format=%(HEAD)%(refname:short)")).toBe("*main\n plan/chunked-export");
  expect(git("status", "--porcelain")).toBe("");
  expect(seatRequests().map(({ agent }) => agent)).toEqual([reviewer, reviewer]);
  for (const { body } of seatRequests()) expect(JSON.stringify(body)).not.toMatch(/review_plan|second-opinion/);
}

test("Claude Code's plan gets a blocker from Codex, is revised, and only then goes to the person", async () => {
  let written = "";
  const replies = reviews();
  const user = await pluginUser(
    (request) => {
      if (!request.tools.includes("Write")) return "A title";
      if (written === planFor(request)) return { toolCall: { name: "ExitPlanMode", input: {} } };
      written = planFor(request);
      const [file_path] = /\/\S+\/plans\/[\w-]+\.md/.exec(request.allText);
      return { toolCall: { name: "Write", input: { file_path, content: written } } };
    },
    { codex: replies },
  );
  await user.ok("plugin", "install");
  const terminal = await openTerminal({ ...user, columns: 140, rows: 90 });
  terminal.enter(`PATH='${user.env.PATH}' claude --permission-mode plan "Plan the export"`);
  await terminal.sees(/1,000 rows.*Would you like to proceed\?/s);
  await expectRecord(user, "claude", "codex");

  // The person asks for a change, and this time the reviewer cannot be had.
  replies.push({ status: 401, error: "Incorrect API key provided" });
  await pressUntil(terminal, "Down", /❯ 3\./);
  terminal.type("Name Parquet");
  await terminal.sees("Name Parquet");
  terminal.press("Enter");
  await terminal.sees(/Botference: this revision was not reviewed.*Write Parquet.*Would you like to proceed/s);
});

test("Codex's plan gets a blocker from Claude, is revised, and only then goes to the person", async () => {
  const user = await pluginUser(
    (request) =>
      request.allText.includes("Plan the export") ? `<proposed_plan>\n${planFor(request)}</proposed_plan>` : "Hi.",
    { claude: reviews() },
  );
  await user.ok("plugin", "install");
  const terminal = await openTerminal({ ...user, columns: 140, rows: 90 });
  terminal.enter(`PATH='${user.env.PATH}' codex`);
  await terminal.sees("Hooks need review");
  await pressUntil(terminal, "Down", /› 2\. Trust all/);
  terminal.press("Enter");
  await terminal.sees("? for shortcuts");
  terminal.paste("/plan Plan the export");
  await terminal.sees("/plan Plan the export");
  await pressUntil(terminal, "Enter", /› Plan the export|Proposed Plan|Implement this plan/);
  // The whole screen is waited for: while Codex redraws, its last line is there and the others are half erased.
  await terminal.sees(/F1 \(blocker\), from @claude.*1,000 rows.*@claude signed off this plan.*Implement this plan\?/s);
  await expectRecord(user, "codex", "claude");
});
