// Many templates made cheaply from one, and vault exports written from the manual's description alone.

import { createCipheriv, hkdfSync, pbkdf2Sync, randomBytes } from "node:crypto";
import CRC32 from "crc-32";

/** A copy of a template, changed by `edit`, with its checksum put right. */
export function edited(template, edit) {
  const copy = Buffer.from(template);
  edit(copy);
  copy.writeInt32LE(CRC32.buf(copy.subarray(0, 4092)), 4092);
  return copy;
}

/** Templates with the cells of `template` and random embeddings. */
export function crowd(template, count) {
  return Array.from({ length: count }, () =>
    edited(template, (copy) =>
      copy.set(
        randomBytes(512).map((byte) => (byte % 201) - 100),
        60,
      ),
    ),
  );
}

const u32 = (value) => Buffer.from(Uint32Array.of(value).buffer);

/** `entries` is a list of `[id, templates]`. It carries no model, so only an engine of theirs can use it. */
export function vaultExport(entries, passphrase) {
  const [iterations, salt] = [1000, randomBytes(32)];
  const header = Buffer.concat([Buffer.from("RPV\0"), u32(1), u32(iterations), salt]);
  const secret = pbkdf2Sync(passphrase, salt, iterations, 32, "sha256");
  const key = Buffer.from(hkdfSync("sha256", secret, "", "ridgeprint cipher", 32));
  const frames = [
    [{ entries: entries.length, models: 0 }, []],
    ...entries.map(([id, templates]) => [
      { id, model: templates[0].toString("hex", 8, 24), enrolledAt: 0 },
      templates,
    ]),
  ].flatMap(([heading, body], number) => {
    const [json, nonce] = [Buffer.from(JSON.stringify(heading)), randomBytes(12)];
    const cipher = createCipheriv("aes-256-gcm", key, nonce).setAAD(
      Buffer.from(`${header.toString("hex")} ${number}`),
    );
    const plain = Buffer.concat([u32(json.length), json, ...body]);
    const sealed = Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
    return [u32(sealed.length), sealed];
  });
  return Buffer.concat([header, ...frames]);
}
