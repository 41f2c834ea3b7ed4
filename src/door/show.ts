import { usageError } from "../base/errors.ts";
import { listOf, oneLine } from "../base/text.ts";
import { pageOf } from "../session/pages.ts";
import { WorkingCopy } from "../store/working-copy.ts";
import { PAGES } from "../transcript/pages/names.ts";
import type { Door } from "./door.ts";

/** `page` is a page's name, or the name of its file. */
export async function show(door: Door, input: { page?: string } = {}) {
  const typed = (input.page ?? "plan").toLowerCase().replace(/^implementation-|\.md$/g, "");
  const page = PAGES.find((name) => name === typed);
  if (!page) throw usageError("usage", `There is no page "${oneLine(typed, 40)}".`, `Choose ${listOf(PAGES, "or")}.`);
  const view = await door.view();
  const { place, located, plan, session } = view;
  return {
    json: { session: located.name, page, text: await pageOf(view, page) },
    uncommittedEdit: page === "plan" && new WorkingCopy(place.repo.root, located.name).edit() !== undefined,
    staleCheckpoint: page === "checkpoint" && plan?.hash !== session.checkpoint?.plan,
  };
}
