// Export and import.

import { throwIfAborted } from "../abort.js";
import type { Octets } from "../bytes.js";
import { describe } from "../errors.js";
import { checkedFingerName, checkedId } from "../names.js";
import { checkTemplate } from "../template.js";
import { type Entry, modelsOf, named, pack, packEntry, timeAfter, unpack, unpackEntry } from "./entry.js";
import { FrameWriter, invalidExport, readFrames } from "./frames.js";
import type { Parts } from "./parts.js";
import type { Sealed } from "./records.js";
import { alreadyEnrolled, damagedEntry, damagedModel } from "./refusals.js";
import { type Tombstone, tombstonesFor } from "./removal.js";
import { PAGE } from "./store.js";
import { type FingerSummary, summariseFinger } from "./summary.js";
import { isNewer, versionOf } from "./sync/collection.js";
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
        for (const model of modelsOf(entry.fingers)) needed.add(model);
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
  { store, cache, models }: Parts,
  file: Blob,
  passphrase: string,
  { replace = false, signal }: ImportOptions,
): Promise<number> {
  let contents: Contents | undefined;
  const entries: Sealed[] = [];
  const files = new Map<string, Octets>();
  const tombstones: Tombstone[] = [];
  if (replace) await cache.refresh(signal);
  const held = new Map(replace ? cache.members().map(({ id, fingers }) => [id, fingers]) : []);
  const seal = async (entry: Entry): Promise<Sealed> => {
    const old = held.get(entry.id);
    if (old) tombstones.push(...(await tombstonesFor(entry.id, old, entry.fingers)));
    return store.seal(old ? superseding(entry, old) : entry);
  };
  for await (const frames of readFrames(file, passphrase, PAGE)) {
    throwIfAborted(signal);
    contents ??= parsed(frames.splice(0, 1), (frame) => ({ ...(unpack(frame)[0] as Contents) }))[0];
    const entryFrames = frames.splice(0, (contents?.entries ?? 0) - entries.length);
    entries.push(...(await Promise.all(parsed(entryFrames, validEntry).map(seal))));
    for (const [model, bytes] of parsed(frames, modelIn)) {
      if (!(await models.loadFile(model, bytes))) throw invalidExport(`its model ${model} is another one`);
      files.set(model, bytes);
    }
  }
  if (entries.length !== contents?.entries || files.size !== contents.models)
    throw invalidExport("it is cut short; copy it again");
  if (new Set(entries.map(({ id }) => id)).size < entries.length) throw invalidExport("it has an id twice");
  const [taken] = replace ? [] : await store.taken(entries);
  if (taken) throw alreadyEnrolled(taken.id);
  await store.commit({ [replace ? "put" : "add"]: entries, tombstones, models: files }, signal);
  return entries.length;
}

/** A finger that replaces a later one counts as a new change, or sync would bring the later one back. */
function superseding({ id, fingers }: Entry, held: FingerSummary[]): Entry {
  const dated = fingers.map((finger) => {
    const old = named(held, finger.name);
    const isOlder = old && isNewer(versionOf(old), versionOf(summariseFinger(finger)));
    return isOlder ? { ...finger, changedAt: timeAfter(old) } : finger;
  });
  return { id, fingers: dated };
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
  if (entry.fingers.length === 0) throw new Error("an entry has no finger");
  for (const { name, enrolledAt, changedAt, renewals, templates } of entry.fingers) {
    if (named(entry.fingers, checkedFingerName(name))?.templates !== templates)
      throw new Error("a finger has no name of its own");
    if (![enrolledAt, changedAt, renewals].every(Number.isFinite)) throw new Error("a finger has no date");
    if (templates.length === 0) throw new Error("a finger has no touch");
    templates.forEach(checkTemplate);
  }
  return entry;
}

function modelIn(frame: Octets): [string, Octets] {
  const [heading, file] = unpack(frame);
  return [(heading as { model: string }).model, file];
}
