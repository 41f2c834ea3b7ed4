// Stub: import from the files named here.
export { pageNamed, show } from "./queries/show.ts";
