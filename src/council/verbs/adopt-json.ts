import type { Door } from "../../door/door.ts";
import { adoptable, adopt as adoptChat, chatNamed } from "./adopt.ts";

/** The user's own chats in this folder, newest first. */
export async function chats(door: Door, { seat, limit }: { seat?: string; limit: number }) {
  const found = await adoptable(await door.workspace(), { cwd: door.options.cwd, seat }, limit);
  const chats = found.map(({ id, seat, title, updatedAt }) => ({
    id,
    seat: seat.name,
    title,
    updatedAt: updatedAt.toISOString(),
  }));
  return { json: { chats } };
}

/** `id` is a chat's id, or the start of one. */
export async function adopt(door: Door, input: { id: string; seat?: string; title?: string; project?: string }) {
  const { id, seat, title, project } = input;
  const workspace = await door.workspace();
  const chat = await chatNamed(workspace, { cwd: door.options.cwd, seat }, id);
  const { journal, handoff } = await adoptChat(workspace, chat, { title, project });
  return { name: journal.name, session: journal.session, handoff };
}
