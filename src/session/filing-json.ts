// Stub: import from the files named here.
export { archive, rename, setProject } from "./changes/filing.ts";
