// A real terminal for tests: a tmux server of its own, with one pane that runs a shell.
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished, vi } from "vitest";
import { isRunning } from "../../support/fake-cli.ts";
import { scratchDir, writeFiles } from "../../support/scratch.ts";

const LAUNCHER = fileURLToPath(new URL("../../../bin/bf.js", import.meta.url));
const PATIENCE = { timeout: 90_000, interval: 50 };
const PROMPT = "shell>";

/** The environment with this checkout's `bf` on its PATH. */
function withBf(env) {
  const dir = scratchDir("bf-bin-");
  writeFiles(dir, { bf: `#!/bin/sh\nexec "${process.execPath}" "${LAUNCHER}" "$@"\n` });
  chmodSync(join(dir, "bf"), 0o755);
  return { ...env, PATH: `${dir}${delimiter}${env.PATH}` };
}

export async function openTerminal({ dir, env, columns = 80, rows = 24, shell = "bash --norc --noprofile" }) {
  const home = scratchDir("bf-tmux-");
  writeFiles(home, { conf: "set -g status off\nset -g history-limit 10000\nset -s escape-time 0\n" });
  const options = { cwd: dir, env: { ...withBf(env), SHELL: "/bin/sh" }, encoding: "utf8" };
  const run = (args, input) =>
    execFileSync("tmux", ["-u", "-S", join(home, "socket"), "-f", join(home, "conf"), ...args], { ...options, input });
  const tmux = (...args) => run(args);
  tmux("new-session", "-d", "-x", String(columns), "-y", String(rows), `exec env PS1='${PROMPT} ' ${shell}`);
  const shellPid = tmux("display-message", "-p", "#{pane_pid}").trim();
  // The hang-up ends whatever is still running, which may write to the scratch folders on its way out.
  onTestFinished(async () => {
    tmux("kill-server");
    const running = () => spawnSync("pgrep", ["-s", shellPid], { encoding: "utf8" }).stdout.match(/\d+/g) ?? [];
    await vi.waitUntil(() => !running().map(Number).some(isRunning), PATIENCE);
  }, PATIENCE.timeout);

  const capture = (...flags) => tmux("capture-pane", "-p", ...flags).trimEnd();
  const until = (read, wanted) =>
    vi.waitFor(() => {
      const text = read();
      const found = typeof wanted === "string" ? text.includes(wanted) : (wanted.test?.(text) ?? wanted(text));
      if (!found) throw new Error(`Waited for ${wanted} in:\n${text}`);
      return text;
    }, PATIENCE);
  const terminal = {
    shellEnv: options.env,
    /** The window as it is now. */
    window: () => capture(),
    /** The scrollback and the window. */
    all: (...flags) => capture("-S", "-", ...flags),
    /** Waits for a text, a pattern or a predicate, and returns all that is there then. */
    sees: (wanted) => until(terminal.all, wanted),
    /** A tmux format, such as `cursor_flag`. */
    value: (name) => tmux("display-message", "-p", `#{${name}}`).trim(),
    type: (text) => void tmux("send-keys", "-l", "--", text),
    press: (...keys) => void tmux("send-keys", ...keys),
    enter(line) {
      terminal.type(line);
      terminal.press("Enter");
    },
    paste(text) {
      run(["load-buffer", "-"], text);
      tmux("paste-buffer", "-p");
    },
    resize: (width, height) => void tmux("resize-window", "-x", String(width), "-y", String(height)),
    /** Closes the terminal under whatever is running in it, as closing its window would. */
    close: () => void tmux("respawn-pane", "-k", "sleep 600"),
    atPrompt: () => terminal.sees(new RegExp(`${PROMPT}$`)),
    /** The terminal's modes, as `stty -a` prints them. */
    modes: () => execFileSync("sh", ["-c", 'stty -a < "$0"', terminal.value("pane_tty")], { encoding: "utf8" }),
  };
  await terminal.atPrompt();
  return terminal;
}
