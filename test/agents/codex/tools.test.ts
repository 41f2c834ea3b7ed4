// macOS cannot be tried here, so its rules are tested as the pure function that they are.
import { expect, test } from "vitest";
import { toolPaths } from "../../../src/agents/codex/tools.ts";

const HOME = "/Users/me";
const CHECKOUTS = ["/opt/homebrew", `${HOME}/.pyenv`, `${HOME}/work/api`];
const MAC = {
  platform: "darwin",
  home: HOME,
  path: [
    ...["/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin", "", ".", "node_modules/.bin"],
    ...[
      ".nvm/versions/node/v22/bin",
      ".pyenv/shims",
      ".cargo/bin",
      ".local/bin",
      ".volta/bin",
      "bin",
      "work/api/bin",
      "work/api",
    ].map((folder) => `${HOME}/${folder}`),
    ...[
      HOME,
      `${HOME}/`,
      `${HOME}/bin/..`,
      "/users/ME",
      "/Users",
      "/",
      "/System/Volumes/Data",
      `/System/Volumes/Data${HOME}`,
    ],
  ],
  programs: [`${HOME}/.bun/install/global/node_modules/@openai/codex/bin/codex.js`, `${HOME}/rg`, "/usr/bin/sed"],
  developerDir: "/Applications/Xcode-beta.app/Contents/Developer",
  isCheckout: (folder) => CHECKOUTS.includes(folder),
};
const canRead = (machine, file) =>
  toolPaths(machine).some((path) => `${file}/`.toLowerCase().startsWith(`${path.toLowerCase()}/`));

test.each([
  "/opt/homebrew/bin/rg",
  "/opt/homebrew/Cellar/ripgrep/14.1.1/bin/rg",
  "/opt/homebrew/opt/pcre2/lib/libpcre2-8.0.dylib",
  "/usr/local/Cellar/jq/1.7/bin/jq",
  "/Library/Developer/CommandLineTools/usr/bin/python3",
  "/Applications/Xcode.app/Contents/Developer/usr/bin/git",
  "/Applications/Xcode-beta.app/Contents/SharedFrameworks/DVTFoundation.framework",
  `${HOME}/.nvm/versions/node/v22/lib/node_modules/npm/index.js`,
  `${HOME}/.pyenv/versions/3.13.0/bin/python3`,
  `${HOME}/.volta/tools/image/node/22/bin/node`,
  `${HOME}/.bun/install/global/node_modules/@openai/codex-darwin-arm64/package.json`,
  `${HOME}/bin/deploy`,
  `${HOME}/rg`,
])("on macOS, Codex may read %s", (file) => {
  expect(canRead(MAC, file)).toBe(true);
});

test.each([
  `${HOME}/.aws/credentials`,
  `/System/Volumes/Data${HOME}/.aws/credentials`,
  `${HOME}/lib/notes.txt`,
  `${HOME}/.cargo/credentials.toml`,
  `${HOME}/.local/share/opencode/auth.json`,
  `${HOME}/work/api/.env`,
  `${HOME}/work/api/lib/billing.rb`,
  "/Users/other/notes.txt",
  "/opt/homebrew/var/postgres/base",
  "/opt/homebrew/etc/my.cnf",
  "/opt/company/keys",
])("on macOS, Codex may not read %s", (file) => {
  expect(canRead(MAC, file)).toBe(false);
});

test("Xcode is for macOS alone, and a DEVELOPER_DIR cannot open the home folder", () => {
  expect(toolPaths({ ...MAC, platform: "linux" }).join()).not.toMatch(/Xcode|Developer/);
  expect(canRead({ ...MAC, developerDir: HOME }, `${HOME}/.aws/credentials`)).toBe(false);
});
