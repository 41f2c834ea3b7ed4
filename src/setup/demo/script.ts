// The demo's repository and what its seats say. All of it is written in advance; no model is called.
import type { ScriptedReply } from "./scripted-agent.ts";

export const QUESTION = "Should the export pipeline be streaming or batch?";
export const COMPLAINT = "T2 is wrong: order ids are random, so a late order can land behind the last chunk";

export const FILES = {
  "package.json": '{ "type": "module" }\n',
  "src/db.js": `// Stands in for a database, and notes each query.
export const queries = [];

export const db = {
  async query(sql) {
    queries.push(sql);
    return [{ id: "9f2c", day: "2025-01-01", total: 12, note: "A new column" }];
  },
};
`,
  "test/export.js": `import { queries } from "../src/db.js";
import { exportOrders } from "../src/export.js";

let uploaded;
globalThis.fetch = async (_, { body }) => ((uploaded = body), { ok: true });
await exportOrders("2025-01-01");

const faults = {
  columns: uploaded !== "id,day,total\\n9f2c,2025-01-01,12" && "The file does not have the fixed columns.",
  chunks: queries.some((sql) => !sql.includes("limit")) && "One query still reads the whole day.",
};
const fault = faults[process.argv[2]];
console.log(fault || "ok");
process.exitCode = fault ? 1 : 0;
`,
  "README.md": "# Orders\n\nA made-up service for the Botference demo.\n",
  "src/export.js": `import { db } from "./db.js";
import { upload } from "./upload.js";

export async function exportOrders(day) {
  const rows = await db.query("select * from orders where day = $1", [day]);
  const csv = rows.map((row) => Object.values(row).join(",")).join("\\n");
  await upload(\`orders-\${day}.csv\`, csv);
}
`,
  "src/upload.js": `export async function upload(name, body) {
  const response = await fetch(\`\${process.env.BUCKET_URL}/\${name}\`, { method: "PUT", body });
  if (!response.ok) throw new Error(\`upload failed: \${response.status}\`);
}
`,
};

const PLAN = `# Export orders in resumable chunks

## Goal

A day's export runs in constant memory, and a failed run resumes where it stopped instead of starting again.

## Approach

Read orders by id in chunks of 10,000, in place of the single query at \`src/export.js:5\`. Upload each chunk as its own part. Name the columns, since \`src/export.js:6\` takes them from whatever the table has that day.

## Tasks

- [ ] T1. Select a fixed list of columns, and write it as the header.
  - Verify: \`node test/export.js columns\`
- [ ] T2. Read and upload in chunks, ordered by id.
  - Verify: \`node test/export.js chunks\`
  - Depends: T1
- [ ] T3. Save the last id of each chunk, then upload the chunk.
  - Verify: \`node test/export.js resume\`
  - Depends: T2

## Risks

- Consumers expect one file a day. Tell them before T2 ships.

## Out of scope

- Exporting in real time.
`;

const REVISION = `<<<<<<< SEARCH
- [ ] T3. Save the last id of each chunk, then upload the chunk.
=======
- [ ] T3. Upload each chunk under a name made from its first id, then save its last id.
>>>>>>> REPLACE`;

const AMENDMENT = `<<<<<<< SEARCH
Read orders by id in chunks
=======
Read orders by creation time and id, in chunks
>>>>>>> REPLACE

<<<<<<< SEARCH
in chunks, ordered by id.
=======
in chunks, ordered by creation time and then id.
>>>>>>> REPLACE`;

function reply(text: string, footer: object, activity?: string): ScriptedReply {
  return { activity, text: `${text}\n\n${JSON.stringify(footer)}` };
}

export const REPLIES: Record<"claude" | "codex", ScriptedReply[]> = {
  claude: [
    reply(
      "**Streaming.** `src/export.js:5` loads a whole day into memory, so it fails on the busiest days. Retries get harder, though. @codex, your take on failures?",
      { status: "continuing", next: "@codex", summary: "streaming keeps memory flat" },
      "reading src/export.js",
    ),
    reply("Agreed on the chunked hybrid. Saved offsets answer my worry about retries.", {
      status: "converged",
      writer: "@codex",
      summary: "agreed on the chunked hybrid",
    }),
    reply(
      "The approach holds. One task would lose data as written.",
      {
        status: "continuing",
        summary: "T3 can skip a chunk",
        findings: [
          {
            severity: "major",
            title: "T3 saves the offset before the upload",
            detail: "If `src/upload.js:3` throws, the rerun skips that chunk.",
          },
        ],
      },
      "reading src/upload.js",
    ),
    reply("T3 is safe now, and nothing else changed. I sign off.", { status: "converged", accept: ["F1"] }),
    reply(
      "The columns are fixed. T2 and T3 are ticked, but nothing in the diff reads in chunks.",
      {
        status: "converged",
        summary: "only T1 is done",
        tasks: [
          { task: "T1", verdict: "done", at: "src/export.js:4", why: "The header and rows use one list." },
          { task: "T2", verdict: "missing", at: "src/export.js:7", why: "The single query is still there." },
          { task: "T3", verdict: "missing", at: "test/export.js:8", why: "There is no test called resume." },
        ],
      },
      "reading the diff",
    ),
    reply("A saved id still finds its place in that order, and T1 is untouched. I sign off.", { status: "converged" }),
  ],
  codex: [
    reply(
      "**Batch** is simpler to retry. The real risk is schema drift: `src/export.js:6` writes whatever columns the table has.",
      { status: "continuing", summary: "batch retries simply; schema drift is the risk" },
      "searching for exportOrders",
    ),
    reply("You are right about memory. Chunks with saved offsets fix that and retries too, so I would plan a hybrid.", {
      status: "converged",
      next: "@claude",
      writer: "@codex",
      summary: "chunked hybrid with saved offsets",
      decisions: [
        {
          choice: "Export in chunks",
          why: "Memory stays flat and a run can resume.",
          rejected: ["one batch", "one stream"],
        },
      ],
    }),
    reply(PLAN, {
      status: "continuing",
      summary: "resumable chunks, in three tasks",
    }),
    reply(REVISION, {
      status: "continuing",
      summary: "save the offset after the upload",
      responses: [{ finding: "F1", action: "fixed", why: "A repeated upload now overwrites the same part." }],
    }),
    reply(AMENDMENT, { status: "continuing", summary: "order the chunks by creation time" }),
  ],
};
