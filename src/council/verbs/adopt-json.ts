import type { Context } from "../../session/context.ts";
import { adoptable, adopt as adoptChat, chatNamed } from "./adopt.ts";

/** The user's own chats in this folder, newest first. */
export async function listChats(context: Context, { seat, limit }: { seat?: string; limit: number }) {
  const found = await adoptable(context, { cwd: context.cwd, seat }, limit);
  const chats = found.map(({ id, seat, title, updatedAt }) => ({
    id,
    seat: seat.name,
    title,
    updatedAt: updatedAt.toISOString(),
  }));
  return { json: { chats } };
}

/** `id` is a chat's id, or the start of one. */
export async function adopt(context: Context, input: { id: string; seat?: string; title?: string; project?: string }) {
  const { id, seat, title, project } = input;
  const chat = await chatNamed(context, { cwd: context.cwd, seat }, id);
  const { journal, handoff } = await adoptChat(context, chat, { title, project });
  return { name: journal.name, session: journal.session, handoff };
}
