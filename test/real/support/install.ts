import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { cleanEnv, gitIn, writeFiles } from "../../support/scratch.ts";

const project = join(import.meta.dirname, "../../..");
const installs = join(project, ".scratch/installs");
const KEEP_MS = 6 * 3_600_000;

/** What a commit of the working tree would hold, apart from the tests. */
function sources() {
  const listed = gitIn(project, process.env)("ls-files", "-z", "--cached", "--others", "--exclude-standard");
  const paths = listed.split("\0").filter((path) => path && !path.startsWith("test/"));
  const present = paths.filter((path) => fs.existsSync(join(project, path))).sort();
  return Object.fromEntries(present.map((path) => [path, fs.readFileSync(join(project, path))]));
}

/** Keeps the caller's npm settings, such as the registry, but not where `npm run` says the project is. */
function npm(cwd, ...args) {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(package_|config_(local_|global_)?prefix)/i.test(name)),
  );
  return execFileSync("npm", args, { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
}

/** Each route turns a copy of the sources into the arguments of `npm install`. */
const ROUTES = {
  tarball(source) {
    return [join(source, npm(source, "pack", "--silent"))];
  },
  git(source) {
    const git = gitIn(source, cleanEnv(join(source, "../home")));
    git("init", "-q");
    git("add", "-A");
    git("commit", "-qm", "Release");
    const isOptIn = Number.parseInt(npm(source, "--version"), 10) >= 12;
    return [`git+${pathToFileURL(source)}`, ...(isOptIn ? ["--allow-git=all"] : [])];
  },
};

function removeOldInstalls() {
  for (const name of fs.readdirSync(installs)) {
    const changed = fs.statSync(join(installs, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - changed > KEEP_MS) fs.rmSync(join(installs, name), { recursive: true, force: true });
  }
}

/** Installs the working tree with `npm install -g` into `prefix`, and returns the folder with `bf` in it. */
export function installInto(prefix, route = "tarball", files = sources()) {
  const work = join(prefix, "work");
  const source = join(work, "source");
  try {
    writeFiles(source, files);
    const what = ROUTES[route](source);
    npm(work, "install", "-g", "--prefix", prefix, "--prefer-offline", "--no-audit", "--no-fund", ...what);
  } finally {
    fs.rmSync(work, { recursive: true, force: true });
  }
  return join(prefix, "bin");
}

/** The bin folder of an install of the packed tarball, shared by every test until the sources change. */
export function installedBin() {
  const files = sources();
  const hash = createHash("sha256");
  for (const [path, content] of Object.entries(files)) hash.update(`${path}\0${content.length}\0`).update(content);
  const prefix = join(installs, hash.digest("hex").slice(0, 16));
  if (!fs.existsSync(prefix)) {
    fs.mkdirSync(installs, { recursive: true });
    removeOldInstalls();
    const draft = fs.mkdtempSync(join(installs, "draft-"));
    try {
      installInto(draft, "tarball", files);
      fs.renameSync(draft, prefix);
    } catch (error) {
      fs.rmSync(draft, { recursive: true, force: true });
      // Test files run side by side, and another may have finished first.
      if (!fs.existsSync(prefix)) throw error;
    }
  }
  fs.utimesSync(prefix, new Date(), new Date());
  return join(prefix, "bin");
}
