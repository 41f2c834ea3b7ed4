import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "vitest/config";

/** A test is named `*.slow.test.ts` if it kills or races whole processes, or takes a feature down its rarer paths. */
const SLOW = ["test/**/*.slow.test.ts"];

/** Loading the sources takes longer than most files' tests, so files share them. One that mocks a module cannot. */
const MOCKING = readdirSync(join(import.meta.dirname, "test"))
  .filter((name) => name !== "real" && !name.includes("."))
  .flatMap((folder) =>
    readdirSync(join(import.meta.dirname, "test", folder), { recursive: true }).map((file) => `test/${folder}/${file}`),
  )
  .filter((file) => file.endsWith(".test.ts"))
  .filter((file) => readFileSync(join(import.meta.dirname, file), "utf8").includes("vi.mock("));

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
