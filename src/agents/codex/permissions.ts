// `--sandbox=read-only` is not enough. It discards the denies of the user's permission profile, and where an
// administrator lists the allowed profiles it is ignored, and the seat gets the default one, which may write.
import { resolve } from "node:path";
import { TurnFailure } from "../failures.ts";
import { below } from "../globs.ts";
import { type Json, object, string, strings } from "../json.ts";
import type { Launch } from "../process.ts";
import { type CodexConfig, toml } from "./config.ts";

const READ_ONLY = ":read-only";
const BUILT_IN = [READ_ONLY, ":workspace", ":danger-full-access"];
const DENIES = ["deny", "none"];

/** A permission profile with all that it inherits. */
interface Profile {
  /** The built-in profile that it starts from. Without one, only the listed paths can be read. */
  base?: string;
  /** A path's access, or a table of its subpaths' access. */
  filesystem: Json;
  roots: Json;
  network: boolean;
}

const isTable = (value: unknown) => typeof value === "object" && value !== null;

function merged(parent: Json, child: Json): Json {
  const fields = Object.entries(child).filter(([, value]) => value !== null);
  const join = (key: string, value: unknown) =>
    isTable(value) && isTable(parent[key]) ? merged(object(parent[key]), object(value)) : value;
  return { ...parent, ...Object.fromEntries(fields.map(([key, value]) => [key, join(key, value)])) };
}

/** Undefined when it, or a profile that it extends, is defined where `bf` cannot see it. */
function profileNamed(name: string, definitions: Json): Profile | undefined {
  if (BUILT_IN.includes(name)) return { base: name, filesystem: {}, roots: {}, network: false };
  // Taking it out ends a circle of profiles that extend each other.
  const { [name]: definition, ...others } = definitions;
  if (!isTable(definition)) return undefined;
  const own = object(definition);
  const parent = own.extends
    ? profileNamed(string(own.extends), others)
    : { filesystem: {}, roots: {}, network: false };
  return (
    parent && {
      ...parent,
      filesystem: merged(parent.filesystem, object(own.filesystem)),
      roots: merged(parent.roots, object(own.workspace_roots)),
      network: (object(own.network).enabled ?? parent.network) === true,
    }
  );
}

function rulesOf(filesystem: Json): { path: string; access: string }[] {
  return Object.entries(filesystem).flatMap(([path, access]) => {
    if (typeof access === "string") return [{ path, access }];
    return rulesOf(object(access)).map((rule) => ({ ...rule, path: `${path}/${rule.path}` }));
  });
}

function pathsOf({ filesystem }: Profile, denied: boolean): string[] {
  return rulesOf(filesystem).flatMap(({ path, access }) => (DENIES.includes(access) === denied ? [path] : []));
}

const readsEverything = (profile: Profile) => profile.base !== undefined && pathsOf(profile, true).length === 0;

function isReadOnly({ base = READ_ONLY, filesystem, network }: Profile): boolean {
  return (
    base === READ_ONLY && !network && rulesOf(filesystem).every(({ access }) => ["read", ...DENIES].includes(access))
  );
}

/** Judged by the rules as they are written, so two spellings of one path count as different. */
function readsNoMore(candidate: Profile, usual: Profile): boolean {
  const within = (some: string[], all: string[]) => some.every((each) => all.includes(each));
  return (
    readsEverything(usual) ||
    ((usual.base !== undefined || candidate.base === undefined) &&
      toml(candidate.roots) === toml(usual.roots) &&
      within(pathsOf(usual, true), pathsOf(candidate, true)) &&
      within(pathsOf(candidate, false), pathsOf(usual, false)))
  );
}

function withoutWrites(filesystem: Json): Json {
  const narrow = (access: unknown) => {
    if (isTable(access)) return withoutWrites(object(access));
    return typeof access === "string" && !DENIES.includes(access) ? "read" : access;
  };
  return Object.fromEntries(Object.entries(filesystem).map(([path, access]) => [path, narrow(access)]));
}

const select = (name: string) => `--config=default_permissions=${toml(name)}`;

/** Defines `name` as `profile` without its writes and network, and selects it. Every key of an existing one is replaced. */
function narrowedAs(name: string, { base, filesystem, roots }: Profile): string[] {
  const definition = {
    extends: base && READ_ONLY,
    filesystem: withoutWrites(filesystem),
    workspace_roots: roots,
    network: { enabled: false },
  };
  return [select(name), `--config=permissions=${toml({ [name]: definition })}`];
}

function cannotEnsure(detail: string, remedy: string): TurnFailure {
  return new TurnFailure("blocked", detail, {
    cause: "cannot take a turn, because it cannot be made read-only here",
    remedy: `Ask your administrator to ${remedy}, or go on with another seat.`,
  });
}

/** An automatic reviewer can approve a command outside the sandbox. Either of `bf`'s two options prevents that. */
function checkApprovals({ managed, requirements }: CodexConfig): void {
  const holds = (key: string, allowed: unknown, value: string) =>
    managed.every((layer) => (layer[key] ?? value) === value) && (!allowed || strings(allowed).includes(value));
  if (holds("approval_policy", requirements.allowedApprovalPolicies, "never")) return;
  if (holds("approvals_reviewer", requirements.allowedApprovalsReviewers, "user")) return;
  throw cannotEnsure("an automatic reviewer must be allowed to approve writes", 'allow the approval policy "never"');
}

/** The profile that the bare CLI would have. */
function usualProfile(config: CodexConfig, required: Json) {
  const { effective, requirements } = config;
  const definitions = { ...object(effective.permissions), ...required };
  const listed = requirements.allowedPermissionProfiles;
  const allowed = listed ? Object.keys(object(listed)).filter((name) => object(listed)[name] === true) : undefined;
  const chosen = string(effective.default_permissions);
  const isAllowed = (name: string) => name !== "" && (allowed?.includes(name) ?? true);
  const usualName = isAllowed(chosen) ? chosen : string(requirements.defaultPermissions) || ":workspace";
  const usual = profileNamed(usualName, definitions);
  if (!usual) {
    throw cannotEnsure(`bf cannot see what the profile "${usualName}" denies`, "define it in requirements.toml");
  }
  return { definitions, allowed, usualName, usual };
}

/** What that profile may not read in the repository. An exception inside a denied folder is not looked for. */
export function deniedGlobs(config: CodexConfig, required: Json, { env, cwd }: Launch): string[] {
  const { usual } = usualProfile(config, required);
  const globsOf = (path: string) => {
    const inWorkspace = /^:(?:workspace|project)_roots(?:\/(.*))?$/s.exec(path);
    const written = inWorkspace
      ? resolve(cwd, inWorkspace[1] ?? "")
      : path.replace(/^:root$/, "/").replace(/^~(?=\/|$)/, () => env.HOME ?? "");
    if (written.startsWith(":")) return [];
    return written.startsWith(`${cwd}/`) ? [written.slice(cwd.length + 1)] : below(resolve(cwd, written), cwd);
  };
  const readsRepository = usual.base !== undefined || pathsOf(usual, false).flatMap(globsOf).includes("**");
  return readsRepository
    ? pathsOf(usual, true)
        .flatMap(globsOf)
        .flatMap((glob) => [glob, `${glob}/**`])
    : ["**"];
}

/**
 * The arguments that leave a seat unable to write, and able to read no more than the bare CLI. Throws where there are
 * none. `required` has the profiles that `requirements.toml` defines, which the app server does not give.
 */
export function permissionArgs(config: CodexConfig, required: Json): string[] {
  checkApprovals(config);
  const { managed } = config;
  const { definitions, allowed, usualName, usual } = usualProfile(config, required);
  if (!allowed && readsEverything(usual)) return ["--sandbox=read-only", select(READ_ONLY)];

  const selectable = managed.some((layer) => layer.default_permissions) ? [usualName] : allowed;
  if (!selectable) {
    let unused = "bf-seat";
    while (unused in definitions) unused += "-";
    return narrowedAs(unused, usual);
  }
  const fitting = [READ_ONLY, ...selectable].find((name) => {
    const profile = selectable.includes(name) ? profileNamed(name, definitions) : undefined;
    return profile && isReadOnly(profile) && readsNoMore(profile, usual);
  });
  if (fitting) return [select(fitting)];
  const administrators = [required, ...managed.map(({ permissions }) => object(permissions))];
  const isUsers = !BUILT_IN.includes(usualName) && !administrators.some((profiles) => usualName in profiles);
  if (isUsers) return narrowedAs(usualName, usual);
  throw readsEverything(usual)
    ? cannotEnsure("no read-only permission profile is allowed", `allow "${READ_ONLY}" in allowed_permission_profiles`)
    : cannotEnsure(`no allowed read-only profile denies all that "${usualName}" does`, "allow one that does");
}
