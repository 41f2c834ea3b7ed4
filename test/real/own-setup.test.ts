import { cpSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { agree } from "../support/council.ts";
import { startModelServer } from "../support/model-server.ts";
import { writeFiles } from "../support/scratch.ts";
import { realCouncil } from "./support/council.ts";

const said = ({ stdout, stderr }) => (stdout + stderr).replace(/\s+/g, " ");

test("a gateway waits for a choice on each clone, and a billed key is named once", async () => {
  const { bf, dir, top, git, requests } = await realCouncil({});
  const gateway = await startModelServer(() => agree("Through the gateway."));
  onTestFinished(gateway.close);
  expect(said(await bf("doctor", "--gateway", "use"))).toContain("name no gateway");
  writeFiles(dir, { ".claude/settings.local.json": JSON.stringify({ env: { ANTHROPIC_BASE_URL: gateway.url } }) });

  const stopped = await bf("ask", "@claude", "Stream or batch?");
  expect(said(stopped)).toMatch(/ANTHROPIC_API_KEY is set.*name a gateway.*bf doctor --gateway use/);
  expect(said(await bf("doctor"))).toMatch(/error claude setup .*name a gateway/);
  expect(said(await bf("doctor", "--gateway", "use"))).toContain(`uses ANTHROPIC_BASE_URL=${gateway.url}`);
  const resumed = said(await bf("continue"));
  expect(resumed).toContain("Through the gateway.");
  expect(resumed).not.toContain("ANTHROPIC_API_KEY");

  git("add", "-f", ".claude");
  git("commit", "-qm", "Share the settings");
  git("clone", "-q", ".", join(top, "clone"));
  expect(said(await bf("ask", "-C", join(top, "clone"), "@claude", "And here?"))).toContain("name a gateway");
  expect([requests().length, gateway.requests.length]).toEqual([0, 1]);
  await bf("doctor", "--gateway", "ignore");
  await bf("ask", "@claude", "And now?");
  expect([requests().length, gateway.requests.length]).toEqual([1, 1]);
});

test.each(["claude", "codex"])("%s: a refused chat is replaced, and a copy has chats of its own", async (name) => {
  const model = { refuses: () => false, reply: "First answer." };
  const refusal = { status: 400, error: { type: "invalid_request_error", message: "Invalid content in the history" } };
  const script = { [name]: { shift: () => (model.refuses() ? refusal : agree(model.reply)) } };
  const { bf, dir, top, requests } = await realCouncil(script);
  const ask = (...args) => bf("ask", ...args, `@${name}`, "Stream or batch?");
  // A seat that is briefed from the log is sent no message of the model's own.
  const wasResumed = () => {
    const { body } = requests().at(-1);
    return (body.messages ?? body.input).some(({ role }) => role === "assistant");
  };
  await ask();

  // Where a new chat is refused too, the old one was not at fault, and is kept.
  model.refuses = () => true;
  expect(said(await ask())).toContain("had its request refused");
  model.refuses = () => false;
  await bf("continue");
  expect(wasResumed()).toBe(true);

  Object.assign(model, { refuses: wasResumed, reply: "From a new chat." });
  expect(said(await ask())).toMatch(/From a new chat.*refused the native chat/);
  expect(requests().at(-1).allText).toContain("First answer.");
  model.refuses = () => false;

  cpSync(dir, join(top, "copy"), { recursive: true });
  await bf("ask", "-C", join(top, "copy"), `@${name}`, "Said in the copy.");
  expect(wasResumed()).toBe(false);
  renameSync(join(top, "copy"), join(top, "moved"));
  await ask("-C", join(top, "moved"));
  expect(wasResumed()).toBe(true);
  await ask();
  expect(wasResumed()).toBe(true);
  expect(requests().at(-1).allText).not.toContain("Said in the copy.");
});
