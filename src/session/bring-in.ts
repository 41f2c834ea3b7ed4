// Stub: import from the files named here.
export {
  checkOutsidePlan,
  type OutsidePlan,
  outsidePlanTitle as titleOf,
  recordOutsidePlan as bringIn,
  sessionOfSource as viewOfSource,
} from "./changes/outside-plan.ts";
