import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { execa } from "execa";
import { scratchDir } from "../../support/scratch.ts";

const MAIN = `import { nativeAgents } from "./registry.ts";
  const [name, options] = process.argv.slice(2);
  const agent = nativeAgents({ env: process.env, executables: {} }).get(name);
  const turn = { prompt: "Go on.", cwd: process.cwd(), chat: { mode: "new" }, timeoutMs: 120000, ...JSON.parse(options) };
  const result = await agent.run({ ...turn, signal: new AbortController().signal, onEvent() {} });
  const { notices, rehearse } = agent.preflight(turn);
  console.log(JSON.stringify({ ...result, notices, obstacle: (await rehearse()).obstacle }));`;

/** Gives a function that takes one turn in a process of its own, started by the words of `prefix`. */
export async function seatProcess(name, env, cwd, folder = scratchDir()) {
  const outfile = join(folder, "turn.mjs");
  await build({
    stdin: { contents: MAIN, resolveDir: fileURLToPath(new URL("../../../src/agents", import.meta.url)) },
    banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
    bundle: true,
    platform: "node",
    format: "esm",
    outfile,
  });
  return async ([command, ...prefix], options = {}) => {
    const args = [...prefix, process.execPath, outfile, name, JSON.stringify(options)];
    return JSON.parse((await execa(command, args, { env, cwd, extendEnv: false })).stdout);
  };
}
