import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // The tests mostly wait for git and other programs.
    maxWorkers: "100%",
    projects: [
      { test: { name: "core", include: ["test/**/*.test.ts"], exclude: ["test/real/**"], testTimeout: 120_000 } },
      { test: { name: "real", include: ["test/real/*.test.ts"], testTimeout: 300_000, hookTimeout: 600_000 } },
      {
        test: {
          name: "bench",
          include: ["test/bench/*.bench.ts"],
          testTimeout: 1_800_000,
          hookTimeout: 600_000,
          fileParallelism: false,
        },
      },
    ],
  },
});
