// Stub: import from the files named here.

export { verifyAgainst } from "./against-base.ts";
export { verify } from "./verify.ts";
