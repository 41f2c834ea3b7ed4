// Secrets that have no shape of their own. They are known by where they stand: in a URL, in a command, or after a name
// such as `API_TOKEN`.

export interface Secret {
  start: number;
  end: number;
  kind: string;
}

/** What people write where a secret would go: a variable, a template's slot, stars, or the word itself. */
const PLACEHOLDER =
  /^(?:\$[{(]|\$(?:[A-Z_][A-Z_\d]*|[a-z_]+(?:[A-Z][a-z]+)*|\d|env:\w+)$|#?\{.*\}$|\{\{|<.*>$|<[a-z-]+$|\[.*\]$|\[masked\b|%(?:s|\(\w+\)s|\w+%)$|[*xX.…•?]+$)/;
const THE_WORD = /^(?:(?:your|my|db)?[_-]?(?:pass(?:word|wd)?|pwd?|token|redacted)|x-oauth-basic)$/i;

function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value) || THE_WORD.test(value);
}

/** `scheme://user:password@host`. People leave a password's own `@` or `/` unescaped. */
const USER_INFO =
  /:\/\/[^\s:/?#[\]"'`<>]{0,200}:(?<value>[^\s/"`]{1,256}|[^\s@"`]{0,127}[^\s@"`/])@(?!sha256:)(?=[\w[${</])/dg;
/** A port, or a stand-in for one, ends the host: any `@` after it is in the path or the query. */
const PORT =
  /^(?:\d{1,5}|\$\w+|\$?\{+[^{}]*\}+|\$\([^()]*\)|<[^<>]*>|\[[^[\]]*\]|%\w+%?|[a-z_]*port[a-z_]*|[nx*]+)[/?#,;)|\]]/i;

/** Forges take a token in place of the user's name. */
const LONG_USER = /(?<=:\/\/)\w{32,200}(?=(?::[\w-]{0,20})?@)/g;

function* urlSecrets(text: string): Generator<Secret> {
  for (const match of text.matchAll(USER_INFO)) {
    const [start, end] = match.indices?.groups?.value ?? [0, 0];
    const value = text.slice(start, end);
    if (!PORT.test(value) && !isPlaceholder(value)) yield { start, end, kind: "password" };
  }
  for (const { 0: user, index } of text.matchAll(LONG_USER)) {
    if (looksRandom(user)) yield { start: index, end: index + user.length, kind: "secret" };
  }
}

/**
 * `NAME=`, `"name": `, `**Name:** `, YAML's `NAME` above `value:`, `--name `, `ENV NAME ` or `<name>`. The value is read
 * apart, since it may hold the next name.
 */
const NAME =
  /(?<![\w-])(?:(?<name>[\w-]{3,80})["'`\]*]{0,3}[ \t]{0,20}(?:=>|:=|=|:\*{0,2}|\r?\n {0,40}value:)|(?:--|ENV )(?<flag>[\w-]{3,80}) |(?<=<)(?<tag>[\w-]{3,80})>)[ \t]{0,20}(?<quote>\\?["'`])?/g;
const QUOTED_VALUE = /[^\s"'`]{1,1000}?(?=\\?["'`]|\\n|\s|$)/y;
/** In `NAME=value` as a shell or an `.env` file has it, punctuation is part of the value. */
const ENV_VALUE = /[^\s"'`]{1,1000}?(?=;[A-Z]\w{3,30}=|\\n|[.,;)]?(?:[\s"'`]|$))/y;
/** Any other ends before the next pair of a connection string or query, or before the punctuation that closes a clause. */
const BARE_VALUE = /[^\s"'`]{1,1000}?(?=[;&,][A-Za-z][\w ]{0,30}=|<\/|\\n|[.,;:>)\]}]{0,3}(?:[\s"'`]|$))/y;

const PASSWORD_WORD = /(?:password|passwd|passphrase)$|^(?:pass|pwd|pw)$/;
const SECRET_WORD =
  /(?:token|secret|(?:api|access|account|secret|private)key)$|^(?:credentials?|auth|pat|sig|signature)$/;
const KEY_OF = /^(?:api|access|account|private|master|signing|encryption|license|app|client|subscription|storage)$/;
/** A name that ends in one of these says something about a secret, and holds none. */
const ABOUT =
  /^(?:id|sha\d*|hash|digest|commit|url|uri|file|path|dir|name|arn|version|type|prefix|header|pattern|at|expiry|expires)$/;

/** What kind of secret a name such as `GITEA_TOKEN`, `AccountKey` or `db-password` holds, if any. */
function kindNamedBy(name: string): string | undefined {
  const words = name.split(/[_-]+|(?<=[a-z\d])(?=[A-Z])/).map((word) => word.toLowerCase());
  if (ABOUT.test(words.at(-1) ?? "")) return undefined;
  if (words.some((word) => PASSWORD_WORD.test(word))) return "password";
  const owner = words[words.indexOf("key") - 1];
  // Most keys in code are a map's or a cache's. In an environment variable, most are secret.
  const isKey = owner && (KEY_OF.test(owner) || (name === name.toUpperCase() && !/^(?:public|cache)$/.test(owner)));
  return isKey || words.some((word) => SECRET_WORD.test(word)) ? "secret" : undefined;
}

/** For each letter, from a to z, those that often follow it in English and in identifiers. */
const FOLLOWERS = (
  "bcdgiklmnprstuvxy aeiloruy acehiklortu adeiorsu acdeflmnpqrstvwxy aefiloru aehilnoru aeiot acdefglmnoprstvz eos " +
  "eis adeilostuy abeimopu acdefginostuv bcdfgklmnoprstuvw aehiloprtu u acdegimnorstuvy acehiopstuwy aehiorstuy " +
  "abcdeilmnprst aei aehio pt nops ae"
).split(" ");

/** Words and identifiers are mostly made of common pairs of letters. In a random value, few pairs are. */
function looksRandom(value: string): boolean {
  // Generators keep to ASCII. Words in another script have no pair that is common in English.
  if ((value.match(/[^ -~]/g)?.length ?? 0) * 3 > value.length) return false;
  if (/^\d{12,}$/.test(value)) return true;
  // Names that are joined, as in `JWT+PKCE`.
  if (/^[A-Z]{2,6}(?:[+/][A-Z]{2,6})+$/.test(value)) return false;
  const pairs = [...value.matchAll(/(?=([A-Za-z][A-Za-z\d]|\d[A-Za-z]|[^\w./-].|.[^\w./-]))/g)].map(
    ([, pair = ""]) => pair,
  );
  // In a value of mixed case, a capital starts a word: it does not go on with one.
  const breaksWord = /[a-z]/.test(value) ? /.[A-Z]/ : /\d/;
  const common = pairs.filter((pair) => {
    const [first = "", second = ""] = pair.toLowerCase();
    return !breaksWord.test(pair) && FOLLOWERS[first.charCodeAt(0) - 97]?.includes(second);
  });
  const digitsInWords = value.match(/[A-Za-z]\d+(?=[A-Za-z])/g)?.length ?? 0;
  return pairs.length >= (value.length < 16 ? 7 : 2) && (common.length < pairs.length * 0.55 || digitsInWords > 2);
}

/** A call, a chain of fields or a type: the code that fetches a secret is none itself. */
const CODE = /^[!(]*[A-Za-z_$]{1,30}\d{0,3}(?:[?!]?(?:\.|::|->)[A-Za-z_$]{1,30}\w{0,4})*(?:[([<]|(?<=[.:>]\w+)$)/;
const LOCATION = /^(?:\w+:\/\/|[~.]{1,2}\/|\/(?:[a-z._-]+\/[\w./-]*$|[[(^\\])|[\w/-]+\.[a-z]{1,5}(?::[\d-]+)?$)/;

function* namedValues(text: string): Generator<Secret> {
  for (const { 0: whole, index, groups = {} } of text.matchAll(NAME)) {
    const kind = kindNamedBy(groups.name ?? groups.flag ?? groups.tag ?? "");
    if (!kind) continue;
    const start = index + whole.length;
    const isEnv = /^[A-Z\d_]+=$/.test(whole) && !/[?&;]/.test(text.charAt(index - 1));
    const pattern = groups.quote ? QUOTED_VALUE : isEnv ? ENV_VALUE : BARE_VALUE;
    pattern.lastIndex = start;
    const value = pattern.exec(text)?.[0];
    if (!value || isPlaceholder(value)) continue;
    const end = start + value.length;
    // In a query or a connection string, a password is one however it looks.
    const isPair =
      /^(?:password|passwd|pwd)=$/i.test(whole) &&
      (/(?:=[^\s;]*;\s?|:\/\/\S*[?&;])$/.test(text.slice(Math.max(0, index - 300), index)) ||
        /^;[\w ]{2,30}=/.test(text.slice(end, end + 32)));
    const isReference = LOCATION.test(value) || (pattern === BARE_VALUE && CODE.test(value));
    if (isPair || (!isReference && looksRandom(value))) yield { start, end, kind };
  }
}

/** Programs that take a password after an option whose name does not say so. */
const PASSWORD_OPTIONS = [
  ["curl", String.raw`(?:-[a-zA-Z]{0,5}u ?|-U ?|--(?:proxy-)?user[ =])(?<quote>["']?)[^\s:"']{0,100}:`],
  [String.raw`(?:mysql|mariadb)[\w-]{0,10}`, `(?:-p(?![\\d.]+:\\d)|--password=)(?<quote>["']?)`],
  ["redis-cli", `-a (?<quote>["']?)`],
  ["(?:docker|podman) login", `-p (?<quote>["']?)`],
].map(([program, option]) => {
  // The command's other arguments, also on the lines that carry it on.
  const between = String.raw`(?: (?:[^\n\x60|;&]|\\\r?\n){0,400}?)?`;
  // Up to the closing quote if one was opened, else one word.
  const value = String.raw`(?<value>[^\n"']{1,256}(?=\k<quote>(?<=["']))|[^\s"'\x60;|]{1,256})`;
  return new RegExp(String.raw`(?<![\w:=-])${program}${between} ${option}${value}`, "dg");
});

function* optionValues(text: string): Generator<Secret> {
  for (const match of PASSWORD_OPTIONS.flatMap((pattern) => [...text.matchAll(pattern)])) {
    const [start, end] = match.indices?.groups?.value ?? [0, 0];
    if (!isPlaceholder(text.slice(start, end))) yield { start, end, kind: "password" };
  }
}

/** `DB_PASSWORD=swordfish` or `GPG_PASSPHRASE="blue moon rising"`. A shorter value is more often a switch, such as `false`. */
const ENV_PASSWORD =
  /PASS(?:WORD|WD|PHRASE)=(?<quote>["']?)(?<value>(?<=["'])\w[^\n"'\\]{6,255}(?=\k<quote>)|[^\s"'`;|&\\]{6,255}[^\s"'`;|&\\.,)])/dg;
/** A value that is worked out, as in `$(cat pw)`, or that says it is made up, as `testpass` and `changeme123` do. */
const MADE_UP = /^\$|[<({[]|test|example|change|pass|secret|dummy|fake|your|wrong|required|optional|(?:en|dis)abled/i;

/** An environment variable that is named as a password holds one, even if the value reads like words. */
function* envPasswords(text: string): Generator<Secret> {
  for (const match of text.matchAll(ENV_PASSWORD)) {
    const [start, end] = match.indices?.groups?.value ?? [0, 0];
    const value = text.slice(start, end);
    const isNone = [PLACEHOLDER, MADE_UP, STOCK_PASSWORD, LOCATION, CODE].some((pattern) => pattern.test(value));
    if (!isNone) yield { start, end, kind: "password" };
  }
}

/** The passwords that images and tutorials give to a service. */
const STOCK_PASSWORD =
  /^(?:postgres(?:ql)?|mysql|mariadb|mongo(?:db)?|redis|rabbitmq|neo4j|elastic|minio(?:admin)?|guest|root|admin|user|test(?:ing)?|dev|local|example|secret|changeme)$/i;
/** This machine, or a container on it, whose name has no dot: `db`. */
const LOCAL_HOST = /^(?:localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\]|host\.docker\.internal|[a-z][\w-]*)$/i;
/** The hosts on a line: `@db`, `http://localhost`, `-h 127.0.0.1`, `Server=db`, or a bare name with a dot. */
const HOSTS =
  /(?:@|:\/\/(?![^\s/]*@)|\s-h ?|\b(?:host|server|data source)[= ])(\[[\da-f:]+\]|[\w.$-]*[\w$])|\s([\w-]+(?:\.[\w-]+)+)(?=[:/])/gi;

/**
 * Whether a password is the stock one of a local service, as in `postgres://postgres:postgres@localhost/test`. Masking
 * it would hide nothing, and spoil the command that has it. In a URL, one that repeats the user's name is stock too.
 */
function isStock(text: string, { start, end }: Secret): boolean {
  const value = text.slice(start, end);
  const before = /[^\n`]*$/.exec(text.slice(Math.max(0, start - 300), start))?.[0] ?? "";
  const after = /^[^\n`]*/.exec(text.slice(end, end + 300))?.[0] ?? "";
  if (!STOCK_PASSWORD.test(value) && !(before.endsWith(`://${value}:`) && !looksRandom(value))) return false;
  const isInUrl = after.startsWith("@");
  const hosts = [...(isInUrl ? after : `${before} ${after}`).matchAll(HOSTS)].slice(0, isInUrl ? 1 : undefined);
  // A database's client that is given no host connects to this machine.
  if (hosts.length === 0) return /\b(?:mysql|mariadb|redis-cli)|localhost/.test(before + after);
  return hosts.every(([, host = ""]) => LOCAL_HOST.test(host));
}

export function secretsByPlace(text: string): Secret[] {
  const secrets = [...urlSecrets(text), ...optionValues(text), ...namedValues(text), ...envPasswords(text)];
  return secrets.filter((found) => !isStock(text, found));
}
