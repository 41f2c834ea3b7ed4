import { type AmendRequest, amend as amendPlan } from "../amend/amend.ts";
import type { Door } from "./door.ts";

export function amend(door: Door, request: AmendRequest) {
  return door.convene((workspace) => amendPlan(workspace, request));
}
