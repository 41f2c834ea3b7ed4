import { escapeControls } from "../../base/text.ts";
import { lines } from "../../terminal/format.ts";
import type { installPlugin, PluginChange, removePlugin } from "./install.ts";

type Installed = Awaited<ReturnType<typeof installPlugin>>;
type Removed = Awaited<ReturnType<typeof removePlugin>>;

export const INSTALLED_HINT = 'Start a new chat, and say "ask the council".';

function changeLines(plugin: string, { title, state, settings, notes }: PluginChange): string[] {
  const done = {
    absent: "not installed, so left out.",
    unchanged: `it does not have ${plugin}.`,
    failed: "failed. Mend what it reports, and run this again.",
    installed: `added ${plugin} and its marketplace to ${settings}.`,
    updated: `updated ${plugin} and its marketplace in ${settings}.`,
    removed: `removed ${plugin} and its marketplace from ${settings}.`,
  }[state];
  return [`${title}: ${done}`, ...notes.map((note) => `  ${note}`)].map(escapeControls);
}

export function installedText({ plugin, folder, command, planReview, changes }: Installed): string {
  const byPath = `This bf is not on your PATH, so the plugin runs ${command.at(-1)}. If that moves, install it again.`;
  return lines([
    escapeControls(`Copied the plugin to ${folder}.`),
    ...(command.length > 1 ? [escapeControls(byPath)] : []),
    ...changes.flatMap((change) => changeLines(plugin, change)),
    planReview
      ? "Plans from plan mode will be reviewed: your config says `plan_review: true`."
      : "To have plan mode's plans reviewed, put `plan_review: true` in ~/.config/botference/config.yml.",
  ]);
}

export function removedText({ plugin, folder, changes }: Removed): string {
  return lines([
    ...changes.flatMap((change) => changeLines(plugin, change)),
    ...(folder ? [escapeControls(`Deleted ${folder}.`)] : []),
  ]);
}
