// Stub: import from the files named here.
export {
  endingOfRun,
  hasBuildingBegun as isBegun,
  stateCounts as tallyOf,
  taskLines,
  totalLine,
  unapprovedLine,
} from "./queries/tasks-text.ts";
