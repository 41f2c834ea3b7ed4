// Stub: import from the files named here.
export { decide } from "../../session/changes/decide.ts";
export { edit } from "../../session/changes/edit.ts";
export { dismiss, waive } from "../../session/changes/waive.ts";
