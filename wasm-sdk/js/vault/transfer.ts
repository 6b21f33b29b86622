// Export and import.

import { throwIfAborted } from "../abort.js";
import type { Octets } from "../bytes.js";
import { describe } from "../errors.js";
import { checkedId } from "../names.js";
import { Template } from "../template.js";
import { checkedTouches } from "./enrolment.js";
import { type Entry, pack, packEntry, unpack, unpackEntry } from "./entry.js";
import { FrameWriter, invalidExport, readFrames } from "./frames.js";
import { damagedEntry } from "./matching.js";
import { damagedModel } from "./models.js";
import type { Parts } from "./parts.js";
import type { Sealed } from "./records.js";
import { PAGE } from "./store.js";
import type { ImportOptions } from "./types.js";

/** The first frame: how many of each kind follow it. */
interface Contents {
  entries: number;
  models: number;
}

export async function exportVault(
  { store, models, onDamage }: Parts,
  passphrase: string,
  signal: AbortSignal | undefined,
): Promise<Blob> {
  const writer = await FrameWriter.create(passphrase);
  const contents: Contents = { entries: 0, models: 0 };
  const needed = new Set<string>();
  for await (const page of store.allEntries(signal)) {
    const frames: Octets[] = [];
    for (const { entry } of page) {
      if (entry) {
        frames.push(packEntry(entry));
        needed.add(entry.model);
      } else onDamage(damagedEntry());
    }
    await writer.append(frames);
    contents.entries += frames.length;
  }
  for (const model of needed) {
    const file = await models.file(model);
    if (file) {
      await writer.append([pack({ model }, [file])]);
      contents.models++;
    } else onDamage(damagedModel(model));
  }
  return writer.finish(pack(contents));
}

export async function importVault(
  { store, models }: Parts,
  file: Blob,
  passphrase: string,
  { replace = false, signal }: ImportOptions,
): Promise<number> {
  let contents: Contents | undefined;
  const entries: Sealed[] = [];
  const files = new Map<string, Octets>();
  for await (const frames of readFrames(file, passphrase, PAGE)) {
    throwIfAborted(signal);
    contents ??= parsed(frames.splice(0, 1), (frame) => ({ ...(unpack(frame)[0] as Contents) }))[0];
    const entryFrames = frames.splice(0, (contents?.entries ?? 0) - entries.length);
    entries.push(...(await Promise.all(parsed(entryFrames, validEntry).map((entry) => store.seal(entry)))));
    for (const [model, bytes] of parsed(frames, modelIn)) {
      if (!(await models.loadFile(model, bytes))) throw invalidExport(`its model ${model} is another one`);
      files.set(model, bytes);
    }
  }
  if (entries.length !== contents?.entries || files.size !== contents.models)
    throw invalidExport("it is cut short; copy it again");
  if (new Set(entries.map(({ id }) => id)).size < entries.length) throw invalidExport("it has an id twice");
  await store.put(entries, files, replace, signal);
  return entries.length;
}

/** The right passphrase shows that a file is whole, not that this library wrote it. */
function parsed<T>(frames: Octets[], parse: (frame: Octets) => T): T[] {
  try {
    return frames.map(parse);
  } catch (cause) {
    throw invalidExport(describe(cause));
  }
}

function validEntry(frame: Octets): Entry {
  const entry = unpackEntry(frame);
  checkedId(entry.id);
  if (!Number.isFinite(entry.enrolledAt)) throw new Error("an entry has no date");
  if (checkedTouches(entry.templates).some((template) => Template.fromBytes(template).model !== entry.model))
    throw new Error("an entry holds another model's template");
  return entry;
}

function modelIn(frame: Octets): [string, Octets] {
  const [heading, file] = unpack(frame);
  return [(heading as { model: string }).model, file];
}
