// A secret from a passkey, through WebAuthn's PRF extension. No server takes part, so no challenge is checked.

import type { Octets } from "../bytes.js";
import { describe, RidgeprintError } from "../errors.js";
import { randomBytes } from "./keys.js";

/** Ed25519, ES256 and RS256. */
const ALGORITHMS = [-8, -7, -257];

export async function createPasskey(
  name: string,
  salt: Octets,
  signal: AbortSignal | undefined,
): Promise<{ credential: Octets; secret: BufferSource }> {
  const publicKey: PublicKeyCredentialCreationOptions = {
    challenge: randomBytes(32),
    rp: { name: location.hostname },
    user: { id: randomBytes(16), name, displayName: name },
    pubKeyCredParams: ALGORITHMS.map((alg) => ({ type: "public-key", alg })),
    authenticatorSelection: { residentKey: "preferred", userVerification: "required" },
    extensions: { prf: { eval: { first: salt } } },
  };
  const created = await ask(() => navigator.credentials.create({ publicKey, ...(signal && { signal }) }));
  const { prf } = created.getClientExtensionResults();
  if (!prf?.enabled) throw withoutPrf();
  const credential = new Uint8Array(created.rawId);
  // Security keys evaluate the function only when asserting.
  return { credential, secret: prf.results?.first ?? (await passkeySecret(credential, salt, signal)) };
}

export async function passkeySecret(
  credential: Octets,
  salt: Octets,
  signal: AbortSignal | undefined,
): Promise<BufferSource> {
  const publicKey: PublicKeyCredentialRequestOptions = {
    challenge: randomBytes(32),
    allowCredentials: [{ type: "public-key", id: credential }],
    userVerification: "required",
    extensions: { prf: { eval: { first: salt } } },
  };
  const asserted = await ask(() => navigator.credentials.get({ publicKey, ...(signal && { signal }) }));
  const secret = asserted.getClientExtensionResults().prf?.results?.first;
  if (!secret) throw withoutPrf();
  return secret;
}

async function ask(request: () => Promise<Credential | null>): Promise<PublicKeyCredential> {
  try {
    const credential = await request();
    if (credential instanceof PublicKeyCredential) return credential;
    throw new Error("the browser gave none");
  } catch (cause) {
    const advice = "try again with the vault's own passkey at hand, on a host name rather than an IP address";
    throw new RidgeprintError("passkey-failed", `no passkey was given (${describe(cause)}); ${advice}`, {
      cause,
    });
  }
}

function withoutPrf(): RidgeprintError {
  return new RidgeprintError(
    "passkey-failed",
    "this browser or authenticator cannot derive a key from a passkey, for it lacks PRF; use another, or a passphrase",
  );
}
