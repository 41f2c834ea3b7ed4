import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { findTool } from "./support/tools.ts";

const lint = (input) => spawnSync(findTool("actionlint"), ["-"], { input, encoding: "utf8" });

test("actionlint passes the workflow, and fails a broken copy", () => {
  const workflow = readFileSync(new URL("../../.github/workflows/test.yml", import.meta.url), "utf8");
  expect(lint(workflow)).toMatchObject({ status: 0, stdout: "", stderr: "" });
  expect(lint(workflow.replace("matrix.node", "matrix.nod"))).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('"nod" is not defined'),
  });
});

test("actionlint passes the step that the docs give for code", () => {
  const page = readFileSync(new URL("../../docs/building.md", import.meta.url), "utf8");
  expect(lint(/^```yaml\n(.*?)^```/ms.exec(page)[1])).toMatchObject({ status: 0, stdout: "", stderr: "" });
});
