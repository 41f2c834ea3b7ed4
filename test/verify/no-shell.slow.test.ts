import { expect, test, vi } from "vitest";
import { building } from "./support.ts";

vi.mock("../../src/agents/environment.ts", async (original) => ({ ...(await original()), findShell: () => undefined }));

test("with no shell, a task is not checked, and has not failed", async () => {
  const { verify, tick, states } = await building([["Add a.", "false"]]);
  tick("T1");
  expect(await verify()).toMatchObject({ failed: [], notRun: ["T1"], notices: [expect.stringContaining("no bash")] });
  expect(await states()).toEqual(["ticked"]);
});
