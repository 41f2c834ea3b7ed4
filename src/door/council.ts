// The verbs that run the seats. Their documents are the events that they emit on the way.

import { resolve } from "node:path";
import { checkImage } from "../agents/images.ts";
import { tooLarge } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { quote } from "../base/text.ts";
import { type AskRequest, ask as askSeats } from "../council/verbs/ask.ts";
import { caucus as holdCaucus } from "../council/verbs/caucus.ts";
import { carryOn as carryOnWork } from "../council/verbs/continue.ts";
import { draft as draftPlan } from "../council/verbs/draft.ts";
import { finalize as finalizePlan } from "../council/verbs/finalize.ts";
import { relaySeat } from "../council/verbs/relay.ts";
import { type RetryRequest, retry as retryAnswer } from "../council/verbs/retry.ts";
import { type ReviewRequest, review as reviewPlan } from "../council/verbs/review.ts";
import type { Attachment } from "../transcript/entry.ts";
import type { Budget } from "../transcript/session.ts";
import type { Door } from "./door.ts";

/** Attachments count as a prompt has them, quoted, so that whatever is accepted also reaches every seat. */
function checkSize(message: string, attachments: Attachment[] = []): void {
  const sent = [message, ...attachments.map(({ text }) => quote(text))].join("");
  const name = attachments.length > 0 ? "The message, with its attachments," : "The message";
  if (Buffer.byteLength(sent) > LIMITS.message) throw tooLarge({ name, limit: LIMITS.message });
}

export function ask(door: Door, question: Pick<AskRequest, "text"> & Partial<AskRequest>) {
  checkSize(question.text, question.attachments);
  const images = (question.images ?? []).map((path) => resolve(door.options.cwd, path));
  for (const path of images) checkImage(path);
  const { to = [], serial = false, budget = {} } = question;
  return door.convene((workspace) => askSeats(workspace, { ...question, to, serial, budget, images }));
}

export function carryOn(door: Door, { budget = {}, author }: { budget?: Partial<Budget>; author?: string } = {}) {
  return door.convene((workspace) => carryOnWork(workspace, budget, author));
}

export function caucus(door: Door, { topic, attachments }: { topic: string; attachments?: Attachment[] }) {
  checkSize(topic, attachments);
  return door.convene((workspace) => holdCaucus(workspace, topic, attachments));
}

export function draft(door: Door, { rounds }: { rounds?: number } = {}) {
  return door.convene((workspace) => draftPlan(workspace, rounds));
}

export function review(door: Door, { seats = [], cold = false, focus }: Partial<ReviewRequest> = {}) {
  return door.convene((workspace) => reviewPlan(workspace, { seats, cold, focus }));
}

export function finalize(door: Door) {
  return door.convene(finalizePlan);
}

export function retry(door: Door, request: RetryRequest = {}) {
  checkSize(request.note ?? "");
  return door.convene((workspace) => retryAnswer(workspace, request));
}

export async function relay(door: Door, { seat }: { seat: string }) {
  return relaySeat(await door.workspace(), seat);
}
