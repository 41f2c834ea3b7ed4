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

test.each(["claude", "codex"])(
  "%s: a refused chat is replaced, and a copy of the repository has its own",
  async (name) => {
    // A native chat replays the model's raw reply, footer and all. The log has only its words.
    const model = { refuses: undefined, reply: "First answer." };
    const refusal = {
      status: 400,
      error: { type: "invalid_request_error", message: "Invalid content in the history" },
    };
    const script = {
      [name]: {
        shift: () =>
          model.refuses?.test(requests().at(-1).allText)
            ? refusal
            : agree(model.reply, { mark: `raw-${requests().length}` }),
      },
    };
    const { bf, dir, top, requests } = await realCouncil(script);
    const ask = (...args) => bf("ask", ...args, `@${name}`, "Stream or batch?");
    const remembers = () => /raw-\d/.test(requests().at(-1).allText);
    await ask();

    // Where a new chat is refused too, the old one was not at fault, and is kept.
    model.refuses = /./;
    expect(said(await ask())).toContain("had its request refused");
    model.refuses = undefined;
    await bf("continue");
    expect(remembers()).toBe(true);

    Object.assign(model, { refuses: /raw-1"/, reply: "From a new chat." });
    expect(said(await ask())).toMatch(/refused the native chat.*From a new chat/);
    expect(requests().at(-1).allText).toContain("First answer.");

    cpSync(dir, join(top, "copy"), { recursive: true });
    await bf("ask", "-C", join(top, "copy"), `@${name}`, "Said in the copy.");
    expect(remembers()).toBe(false);
    renameSync(join(top, "copy"), join(top, "moved"));
    await ask("-C", join(top, "moved"));
    expect(remembers()).toBe(true);
    await ask();
    expect(remembers()).toBe(true);
    expect(requests().at(-1).allText).not.toContain("Said in the copy.");
  },
);
