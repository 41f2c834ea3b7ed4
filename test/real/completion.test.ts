import { expect, test } from "vitest";
import { council } from "../support/council.ts";
import { writeFiles } from "../support/scratch.ts";
import { openTerminal } from "./support/tmux.ts";

const SHELLS = {
  bash: ["bash --norc --noprofile", 'eval "$(bf completion bash)"'],
  zsh: ["zsh -f", 'eval "$(bf completion zsh)"'],
  fish: [
    `fish -N -C 'set fish_greeting; set fish_autosuggestion_enabled 0; function fish_prompt; echo -n $PS1; end'`,
    "bf completion fish | source",
  ],
};

test.each(Object.keys(SHELLS))("Tab completes commands, options, seats, sessions and files in %s", async (name) => {
  const { dir, env, ok } = council();
  await ok("new", "Export pipeline");
  writeFiles(dir, { "screenshot.png": "" });
  const [shell, setUp] = SHELLS[name];
  const terminal = await openTerminal({ dir, env, shell });
  terminal.enter(`${setUp}; printf 'set-%s\\n' up`);
  await terminal.sees("set-up");

  for (const [typed, completed] of [
    ["bf fina", "bf finalize"],
    ["bf pr pu", "bf pr pull"],
    ["bf ask --ser", "bf ask --serial"],
    ["bf ask @cod", "bf ask @codex"],
    ["bf resume ex", "bf resume export-pipeline"],
    ["bf log --session e", "bf log --session export-pipeline"],
    ["bf show ch", "bf show checkpoint"],
    ["bf ask --image scr", "bf ask --image screenshot.png"],
  ]) {
    await terminal.atPrompt();
    terminal.type(typed);
    terminal.press("Tab");
    // A suggestion in grey would pass for a completion, unless something is typed after it.
    terminal.type("X");
    const screen = await terminal.sees(/X$/);
    expect(screen.split("\n").at(-1)).toBe(`shell> ${completed} X`);
    terminal.press("C-u");
  }
});
