import fc from "fast-check";
import { expect, test } from "vitest";
import { maskText } from "../../../src/transcript/secrets/mask.ts";

const noise = (length, alphabet = "aB3dE5gH7jK9mN1pQ") => alphabet.repeat(length).slice(0, length);
const made = (...pieces) => pieces.join("");
const GITHUB = made("gh", "p_", noise(36));
const HEX = made("9f86d081884c7d659a2f", "eaa0c55ad015a3bf4f1b");
const edge = (word) => made("-----", word, " RSA PRIVATE", " KEY-----");
const url = (scheme, password) => made(scheme, "://app:", password, "@db.example.com:5432/main");

function expectMasked(text, expected, kinds) {
  expect(maskText(text)).toEqual({ text: expected, masked: kinds });
  expect(maskText(expected)).toEqual({ text: expected, masked: [] });
}

test.each([
  ["Anthropic key", made("sk-", "ant-api03-", noise(93), "AA")],
  ["Anthropic key", made("sk-", "ant-oat01-", noise(60))],
  ["OpenAI key", made("sk-", "proj-", noise(100))],
  ["OpenAI key", made("sk-", noise(48))],
  ["Google key", made("AI", "za", noise(35))],
  ["AWS key", made("AK", "IA", noise(16, "Q7W2E"))],
  ["GitHub token", GITHUB],
  ["GitHub token", made("github", "_pat_", noise(22), "_", noise(59))],
  ["GitLab token", made("gl", "pat-", noise(20))],
  ["Slack token", made("xo", "xb-", "1234567890-1234567890-", noise(24))],
  ["npm token", made("np", "m_", noise(36))],
  ["Stripe key", made("sk", "_live_", noise(24))],
  ["JWT", made("ey", "J", noise(20), ".ey", "J", noise(30), ".", noise(43))],
  ["Linear key", made("lin", "_api_", noise(40))],
  ["Shopify token", made("shp", "at_", noise(32))],
  ["1Password token", made("op", "s_ey", noise(200))],
  ["SendGrid key", made("S", "G.", noise(22), ".", noise(43))],
])("%s", (kind, secret) => {
  const around = (value) => `😀 Note\r\nUse ${value}. KEY="${value}" or \`${value}\`\n`;
  expectMasked(around(secret), around(`[masked: ${kind}]`), [kind]);
});

test.each([
  ["bearer token", noise(30), (value) => `curl -H "Authorization: Bearer ${value}" x`],
  ["AWS key", noise(40, "aB3/d+"), (value) => `aws_secret_access_key = ${value}\nregion = x`],
  ["npm token", noise(36, "0a1b-"), (value) => `//host/:_authToken=${value} then`],
  ["password", "hunter2", (value) => url("postgres", value)],
  ["password", "p@ss:w0rd!", (value) => `${url("amqp+ssl", value)}, mail a@example.com`],
  ["password", "postgres", (value) => `postgres://postgres:${value}@db.example.com/x, unlike localhost`],
  ["password", "hunter2", (value) => `postgres://postgres:${value}@localhost/x`],
  ["password", "root", (value) => `mysql -h db.example.com -u root -p${value}`],
  ["password", "admin", (value) => `curl -u admin:${value} https://example.com/localhost`],
  ["password", "ab/cd+12", (value) => url("https", value)],
  ["password", "hunter2", (value) => `curl -sS -X POST \\\n  -u admin:${value} https://example.com`],
  ["password", "two words", (value) => `\`curl --user 'admin:${value}' x\``],
  ["password", "hunter2", (value) => `mysqldump -h db -P 3306 -u root -p${value} shop`],
  ["password", "s3cret!", (value) => `mysql -p'${value}'; redis-cli -a $PASS ping`],
  ["password", "hunter2", (value) => `docker run --name mysql -u 1000:1000 -p80:80 && docker login -u me -p ${value}`],
  ["password", "hunter2", (value) => `mysql -p shop; curl -u "$USER:$TOKEN" -u me x; redis-cli -a ${value}`],
  ["password", "12345", (value) => made("redis://:", value, "@cache")],
  ["password", "hunter2", (value) => `jdbc:mysql://db/main?user=a&password=${value}&ssl=1`],
  ["secret", HEX, (value) => `export GITEA_TOKEN=${value} && bf pr`],
  ["secret", HEX, (value) => `{"clientSecret": "${value}", "clientId": "${HEX}"}`],
  ["secret", HEX, (value) => `curl -H 'X-Api-Key: ${value}' https://example.com/?page=2&access_token=${value}&a=1`],
  ["secret", HEX, (value) => `git clone https://${value}:x-oauth-basic@example.com/a.git`],
  ["secret", HEX, (value) => `tea login add --token ${value}.`],
  ["secret", noise(64), (value) => `SECRET_KEY_BASE=${value}\r\nMAILGUN_KEY='${value}'`],
  ["secret", `${noise(86, "aB3/d+Zq")}==`, (value) => `AccountName=shop;AccountKey=${value};EndpointSuffix=example`],
  ["password", "x7Kp9mQ2Lw4z", (value) => `DB_PASSWORD=${value}\nDB_USER=app`],
  ["password", "p9$Lk#2x!Qz&7", (value) => `db:\n  password: ${value}\n  PGPASSWORD="${value}"`],
  ["password", "Summer2024!", (value) => `Server=db;User Id=sa;Password=${value};Encrypt=true`],
  ["password", "hunter2", (value) => `"Pwd=${value};Server=db" or \`Server=db; Password=${value}\`.`],
  ["password", "hunter2", (value) => `Set DB_PASSWORD=${value}, then run it.`],
  ["password", "swordfish", (value) => `\`PGPASSWORD=${value} psql -h db.example.com\``],
  ["password", "blue moon rising", (value) => `export GPG_PASSPHRASE="${value}" && make`],
  ["password", "83749201837465", (value) => `DB_PASSWORD=${value}`],
  ["password", "x7Kp9mQ2Lw4z", (value) => `ENV DB_PASSWORD ${value}\n<password>${value}</password>`],
  ["password", "x7Kp9mQ2Lw4z", (value) => `- name: DB_PASSWORD\n  value: "${value}"`],
  ["secret", noise(40), (value) => `accountkey=${value};ACCOUNTKEY=${value}`],
  ["GitHub token", GITHUB, (value) => `GITHUB_TOKEN=${value}`],
  ["GitHub token", GITHUB, (value) => url("https", value)],
])("only the %s is masked: %#", (kind, secret, around) => {
  expectMasked(around(secret), around(`[masked: ${kind}]`), [kind]);
});

test.each([
  "password: 密码必须至少包含八个字符，并且包含数字",
  "token: обновляется раз в час",
  "token_expiry: 2026-01-01T00:00:00Z, auth: JWT+PKCE",
])("what is said about a secret is none: %s", (text) => {
  expectMasked(text, text, []);
});

test.each([
  ["whole", [edge("BEGIN"), noise(64), noise(64), "aB==", edge("END")].join("\n")],
  ["in a string", [edge("BEGIN"), noise(64), noise(10), edge("END")].join("\\n")],
  ["quoted", [edge("BEGIN"), "Proc-Type: 4,ENCRYPTED", "", noise(64), edge("END")].join("\r\n> ")],
  ["in a diff", [edge("BEGIN"), noise(64), noise(64), edge("END")].join("\n-")],
  ["cut off", [edge("BEGIN"), noise(64), noise(64), noise(7)].join("\n")],
  ["cut off in a listing", [edge("BEGIN"), noise(64), noise(64)].join("\n  12\t")],
])("a private key, %s", (_, key) => {
  expectMasked(`Key:\n${key}\n\nRotate it.`, "Key:\n[masked: private key]\n\nRotate it.", ["private key"]);
});

test.each([
  ...["$".concat("{PASSWORD}"), "$DB_PASS", "<password>", "{{ secret }}", "****", "password"].map((p) =>
    url("postgres", p),
  ),
  "postgres://postgres:postgres@localhost/test, amqp://guest:guest@127.0.0.1:5672, mysql://shop:shop@db/shop",
  "`mysql -uroot -proot shop`, `curl -u admin:admin localhost:3000`, `Host=localhost;Password=postgres;Database=a`",
  "http://localhost:3000/@me, ssh://git@host:22/a, http://[::1]:80/a@b, docker://node:20@sha256:abc",
  `commit ${noise(40, "0a1b2c")}, id 123e4567-e89b-12d3-a456-426614174000, sha512-${noise(86)}==`,
  "A bearer token, Bearer authentication/authorization, Bearer YOUR_ACCESS_TOKEN_2, Bearer $TOKEN",
  "task-runner-with-a-very-long-name-2024-edition, sk-ant-..., xoxb-your-token, _authToken=<token>",
  ...["$PORT", "$".concat("{PORT:-5173}"), "{port}", "<port>", "%d", "PORT", "$port"].map(
    (port) =>
      `http://localhost:${port}/@vite/client, http://host:${port}/users/me@example.com http://h:${port}?to=a@b.c`,
  ),
  "POSTGRES_PASSWORD=postgres DB_PASSWORD=changeme123 GITEA_TOKEN=$TOKEN API_KEY=your-api-key-here MAX_TOKEN=100000000",
  "token = getToken(req); password: z.string().min(12), secret: process.env.JWT_SECRET_V2, apiKey = cfg.db.pw",
  "Server=db;Password=$(DB_PASS);User=a Server=db;Password=<password>; Password={0};Server=db",
  'REQUIRE_PASSWORD=false DB_PASSWORD=testpass DB_PASSWORD="$(cat my pw)" DB_PASSWORD=$DATABASE_PW DB_PASSWORD="" USER=ada',
  'DB_PASSWORD=/run/secrets/db DB_PASSWORD=<what you chose> DB_PASSWORD=******** DB_PASSWORD="[masked: password]"',
  'line = "DB_PASSWORD=" + value + "x"; DB_PASSWORD=settings.db.pw',
  "TOKEN_FILE=/run/secrets/gh2x9 PWD=/srv/x9k2/app TOKEN_URL=https://x1y2z3.example/oauth2 secret: app-db-credentials-v2",
  `cache_key=${HEX} token_id=${HEX} PASSWORD_HASH=${HEX} STRIPE_PUBLIC_KEY=${HEX} author=${HEX}`,
  "Password: required, at least 12 characters. The token: `refreshTokenV2`. See auth: src/auth/jwt.ts:12",
  `It starts with ${edge("BEGIN")} and it ends with ${edge("END")}.`,
])("untouched: %s", (text) => {
  expect(maskText(text)).toEqual({ text, masked: [] });
});

test.each([
  ["hex", "0123456789abcdef", 32],
  ["letters and digits", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", 16],
  ["lower case and digits", "abcdefghijklmnopqrstuvwxyz0123456789", 24],
  ["base64", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+/", 44],
])("random %s after a telling name are masked", (_, alphabet, length) => {
  const letters = fc.noBias(fc.array(fc.constantFrom(...alphabet), { minLength: length, maxLength: length }));
  const values = fc.sample(letters, { seed: 1, numRuns: 300 }).map((chars) => chars.join(""));
  const missed = values.filter((value) => maskText(`DB_PASSWORD=${value}`).text !== "DB_PASSWORD=[masked: password]");
  expect(missed).toEqual([]);
});
