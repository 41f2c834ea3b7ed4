// Stub: import from the files named here.
export { listTasks, type TaskJson, type TasksSummary, tasksForStatus as summaryAt } from "./queries/tasks.ts";
