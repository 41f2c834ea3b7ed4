// An image stays out of git: the log has its name, and this machine remembers where the file is.
import { existsSync } from "node:fs";
import { inability } from "../../agents/agent.ts";
import { notify } from "../../session/context.ts";
import type { Journal } from "../../session/journal/journal.ts";

const KEY = "images";

export function rememberImages({ local }: Journal, message: string, paths: string[]): void {
  if (paths.length > 0) local.write(KEY, { message, paths });
}

/**
 * The paths of the images to send with this prompt: those of the current message, if it is addressed to `seat` and is
 * among `told`, the ids of the entries in the prompt.
 */
export function imagesFor({ local, session, context }: Journal, seat: string, told: string[]): string[] {
  const opening = session.work?.opening;
  if (opening?.kind !== "message" || !opening.images || !opening.to.includes(seat) || !told.includes(opening.id)) {
    return [];
  }
  const unable = inability(context.agents.get(session.seats.find(({ name }) => name === seat)?.agent ?? ""), "images");
  if (unable) {
    notify(context, `${unable}, so @${seat} gets only their names.`);
    return [];
  }
  const stored = local.read<{ message: string; paths: string[] }>(KEY);
  const paths = stored?.message === opening.id ? stored.paths.filter((path) => existsSync(path)) : [];
  if (paths.length < opening.images.length) {
    notify(context, `An image of that message is not on this machine, so @${seat} gets only its name.`);
  }
  return paths;
}
