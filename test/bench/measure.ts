import { spawn } from "node:child_process";
import { availableParallelism, cpus, loadavg } from "node:os";

/** Runs a command to its end. Gives its output, and the milliseconds that it took. */
export function timed([command, ...args], { cwd, env, input = "" }) {
  const started = performance.now();
  const child = spawn(command, args, { cwd, env });
  const result = { stdout: "", stderr: "" };
  child.stdin.on("error", () => {}).end(input);
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      result[name] += text;
    });
  }
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (exit) => {
      if (exit === 0) resolve({ ...result, ms: performance.now() - started });
      else reject(new Error(`${command} ${args.join(" ")} exited with ${exit}:\n${result.stderr}${result.stdout}`));
    });
  });
}

export async function elapsed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** The median of what each function returns. They take turns, so that the machine's moods hit all of them alike. */
export async function medians(runs, ...measures) {
  const samples = measures.map(() => []);
  for (let run = 0; run < runs; run++) {
    for (const [index, measure] of measures.entries()) samples[index].push(await measure(run));
  }
  return samples.map(median);
}

export function report(work, [ours, theirs], goal, unit = "ms") {
  const ratio = ours / theirs;
  const verdict = goal === undefined ? "" : `  goal ${goal}× ${ratio <= goal ? "met" : "MISSED"}`;
  print(`${work.padEnd(58)} ${ours.toFixed(0)} / ${theirs.toFixed(0)} ${unit} = ${ratio.toFixed(3)}×${verdict}`);
}

export function print(line) {
  process.stdout.write(`\n${line}`);
}

export function printMachine() {
  print(
    `${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}, load ${loadavg()[0].toFixed(1)}`,
  );
}
