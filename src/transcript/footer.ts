import type { Footer } from "./footer-fields.ts";
import { FooterGate } from "./footer-gate.ts";

export type { Footer };

/** Parts a reply's words from the JSON object that ends it. With no footer, the body is the whole reply. */
export function splitFooter(reply: string): { body: string; footer?: Footer } {
  const gate = new FooterGate();
  const body = gate.push(reply) + gate.end();
  return gate.footer ? { body, footer: gate.footer } : { body };
}
