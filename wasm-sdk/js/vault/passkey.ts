// A secret from a passkey, through WebAuthn's PRF extension. No server takes part, so no challenge is checked.

import { copyOf, isBytes, type Octets } from "../bytes.js";
import { describe, RidgeprintError } from "../errors.js";
import { randomBytes } from "./keys.js";

/** Ed25519, ES256 and RS256. */
const ALGORITHMS = [-8, -7, -257];
const SECRET_LENGTH = 32;

export async function createPasskey(
  name: string,
  salt: Octets,
  signal: AbortSignal | undefined,
): Promise<{ credential: Octets; secret: Octets }> {
  const publicKey: PublicKeyCredentialCreationOptions = {
    challenge: randomBytes(32),
    rp: { name: location.hostname },
    user: { id: randomBytes(16), name, displayName: name },
    pubKeyCredParams: ALGORITHMS.map((alg) => ({ type: "public-key", alg })),
    authenticatorSelection: { residentKey: "preferred", userVerification: "required" },
    extensions: { prf: { eval: { first: salt } } },
  };
  const { credential, enabled, secret } = await ask(() =>
    navigator.credentials.create({ publicKey, ...(signal && { signal }) }),
  );
  if (!enabled && !secret) throw withoutPrf();
  // Security keys evaluate the function only when asserting.
  return { credential, secret: secret ?? (await passkeySecret(credential, salt, signal)) };
}

export async function passkeySecret(
  credential: Octets,
  salt: Octets,
  signal: AbortSignal | undefined,
): Promise<Octets> {
  const publicKey: PublicKeyCredentialRequestOptions = {
    challenge: randomBytes(32),
    allowCredentials: [{ type: "public-key", id: credential }],
    userVerification: "required",
    extensions: { prf: { eval: { first: salt } } },
  };
  const { secret } = await ask(() => navigator.credentials.get({ publicKey, ...(signal && { signal }) }));
  if (!secret) throw withoutPrf();
  return secret;
}

interface Answer {
  credential: Octets;
  enabled: boolean | undefined;
  secret: Octets | undefined;
}

/** A password manager may answer in the browser's place, with objects that only resemble the browser's. */
async function ask(request: () => Promise<Credential | null>): Promise<Answer> {
  try {
    const answer = (await request()) as PublicKeyCredential | null;
    if (!answer) throw new Error("the browser gave none");
    const { enabled, results } = answer.getClientExtensionResults().prf ?? {};
    const secret = results?.first === undefined ? undefined : bytesOf(results.first);
    if (secret && secret.length < SECRET_LENGTH) throw new Error("its secret is too short");
    return { credential: bytesOf(answer.rawId), enabled, secret };
  } catch (cause) {
    const advice = "try again with the vault's own passkey at hand, on a host name rather than an IP address";
    throw new RidgeprintError("passkey-failed", `no passkey was given (${describe(cause)}); ${advice}`, {
      cause,
    });
  }
}

/** 1Password gives a plain array. Coercing anything else could yield a key that is all zeros. */
function bytesOf(value: unknown): Octets {
  if (isBytes(value)) return copyOf(value);
  const isByte = (item: unknown): boolean => typeof item === "number" && item === (item & 0xff);
  if (Array.isArray(value) && Array.from(value).every(isByte)) return Uint8Array.from(value);
  throw new Error("its answer is not in bytes");
}

function withoutPrf(): RidgeprintError {
  return new RidgeprintError(
    "passkey-failed",
    "this browser or authenticator cannot derive a key from a passkey, for it lacks PRF; use another, or a passphrase",
  );
}
