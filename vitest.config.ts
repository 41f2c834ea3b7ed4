import { readdirSync, readFileSync } from "node:fs";
import { defineConfig } from "vitest/config";

/** Slow by nature: they kill or race whole processes, or each test takes a session through hundreds of git commands. */
const SLOW = [
  "test/**/*.slow.test.ts",
  "test/agents/faults.test.ts",
  "test/amend/{amend,current-plan}.test.ts",
  "test/council/{planning/draft,chats/relay,repository}.test.ts",
  "test/faults/*.test.ts",
  "test/pr/{comments,publish,reply,target}.test.ts",
  "test/check/check.test.ts",
  "test/council/record/findings.test.ts",
  "test/session/{fork,listing,resume,undo}.test.ts",
  "test/git/{layouts,races}.test.ts",
  "test/sync/{interleavings,kills,plan,refusals,seats,turns}.test.ts",
  "test/verify/verify.test.ts",
  "test/why/precedent.test.ts",
];

/** Loading the sources takes longer than most files' tests, so files share them. One that mocks a module cannot. */
const MOCKING = readdirSync(`${import.meta.dirname}/test`)
  .filter((name) => name !== "real" && !name.includes("."))
  .flatMap((folder) => readdirSync(`${import.meta.dirname}/test/${folder}`).map((name) => `test/${folder}/${name}`))
  .filter((file) => file.endsWith(".test.ts"))
  .filter((file) => readFileSync(`${import.meta.dirname}/${file}`, "utf8").includes("vi.mock("));

const suite = (name, options) => ({
  test: { name, testTimeout: 120_000, experimental: { fsModuleCache: true }, ...options },
});

export default defineConfig({
  test: {
    // The tests mostly wait for git and other programs.
    maxWorkers: "100%",
    projects: [
      suite("core", { include: ["test/**/*.test.ts"], exclude: ["test/real/**", ...SLOW, ...MOCKING], isolate: false }),
      suite("mocking", { include: MOCKING, exclude: SLOW }),
      suite("slow", { include: SLOW, exclude: ["test/real/**"] }),
      suite("real", { include: ["test/real/*.test.ts"], testTimeout: 300_000, hookTimeout: 600_000 }),
      suite("bench", {
        include: ["test/bench/*.bench.ts"],
        testTimeout: 1_800_000,
        hookTimeout: 600_000,
        fileParallelism: false,
      }),
    ],
  },
});
