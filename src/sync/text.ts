// What `bf sync` prints.

import { bf } from "../base/hints.ts";
import { escapeControls, plural } from "../base/text.ts";
import { lines } from "../terminal/format.ts";
import type { PreviewJson, SyncJson } from "./sync.ts";

export function syncText({ received, commits, pushed, mergedInto, remote, branch }: SyncJson): string {
  const came = received.length > 0 ? plural(received.length, "turn") : plural(commits, "commit");
  const said = [
    ...(commits > 0 ? [`Received ${came} from ${remote}.`] : []),
    ...(pushed > 0 ? [`Pushed ${plural(pushed, "commit")} to ${branch} on ${remote}.`] : []),
    ...(mergedInto ? [`The session is merged into ${mergedInto} on ${remote}, so there is nothing to push.`] : []),
  ];
  return escapeControls(lines(said.length > 0 ? said : [`Up to date with ${remote}.`]));
}

export function receivedHint(): string {
  return `Read them with ${bf("log")}. The seats hear them at their next turn.`;
}

export function previewText({ outgoing, branch, remote }: PreviewJson): string {
  const head = `Would push ${plural(outgoing.length, "commit")} to ${branch} on ${remote}:`;
  const listed = outgoing.map(({ commit, subject }) => `  ${commit.slice(0, 8)} ${subject}`);
  return escapeControls(lines(outgoing.length > 0 ? [head, ...listed] : [`Nothing to push to ${remote}.`]));
}
