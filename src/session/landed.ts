// Stub: import from the files named here.
export {
  commonAncestor as lastInCommon,
  type MainlineSide as Landed,
  type MergeSide as Copy,
  mergeSides as combine,
  readMainlineSide as landedCopy,
  rememberImport as noteTaken,
  sideOf as copyOf,
} from "./load/mainline.ts";
