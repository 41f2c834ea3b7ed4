import { nextToBuild, progressOf } from "../../src/plan/progress.ts";
import { readPlan } from "../../src/plan/read.ts";

/** The task to build next, going by ticks alone. */
export const nextId = (text) => nextToBuild(progressOf({ entries: [], undone: [] }, readPlan(text)))?.task.id;

export const PLAN = `# Stream the export

## Goal

Keep memory **flat** in \`src/export.ts:12\`.

## Approach

Write in chunks.  

\`\`\`ts
const size = 1000;
\`\`\`

## Tasks

- [ ] T1. Add the reader
  - Verify: \`npm test\`
- [ ] T2. Add the writer
  - Verify: a large export ends
  - Depends: T1

## Risks

- Schema drift.

## Out of scope

Imports.
`;
