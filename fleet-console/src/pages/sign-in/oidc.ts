/** The browser's half of OpenID Connect's code flow with PKCE. */
import { answer, http } from "@/api/client";
import type { Authorization } from "@/generated/api";

const KEPT = "watz-oidc";
const REDIRECT_URI = `${location.origin}/console/`;

export const hasProvider = document.documentElement.dataset.oidc === "yes";

function base64url(bytes: Uint8Array) {
  const text = btoa(String.fromCharCode(...bytes));
  return text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function random() {
  return base64url(crypto.getRandomValues(new Uint8Array(32)));
}

export async function leaveForProvider() {
  const provider = await answer(http.GET("/v1/sign-in/oidc"));
  const [verifier, state] = [random(), random()];
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(verifier));
  const challenge = base64url(new Uint8Array(digest));
  const from = location.pathname + location.search;
  sessionStorage.setItem(KEPT, JSON.stringify({ verifier, state, from }));
  const address = new URL(provider.authorization_endpoint);
  for (const [name, value] of Object.entries({
    response_type: "code",
    client_id: provider.client_id,
    scope: provider.scope,
    redirect_uri: REDIRECT_URI,
    state,
    nonce: challenge,
    code_challenge: challenge,
    code_challenge_method: "S256",
  }))
    address.searchParams.set(name, value);
  location.assign(address);
}

/** What the provider sent back, if this page is its answer. The address is cleared of it. */
export function takeAuthorization(): Authorization | undefined {
  const given = new URLSearchParams(location.search);
  if (!given.has("state") || !(given.has("code") || given.has("error"))) return undefined;
  const kept = JSON.parse(sessionStorage.getItem(KEPT) ?? "{}") as Record<string, string>;
  sessionStorage.removeItem(KEPT);
  history.replaceState(null, "", kept.from ?? REDIRECT_URI);
  const code = given.get("code");
  if (!kept.verifier || kept.state !== given.get("state"))
    throw new Error("That sign-in was not begun in this tab. Sign in again.");
  if (!code) throw new Error(`The provider did not sign you in (${given.get("error")}).`);
  return { code, code_verifier: kept.verifier, redirect_uri: REDIRECT_URI };
}
