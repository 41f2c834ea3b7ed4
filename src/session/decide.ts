// Stub: import from the files named here.
export { rulingEntry as rulingIn } from "./changes/decide.ts";
