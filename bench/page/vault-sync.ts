// Two vaults that sync through a server.

import { createEngine, type SyncOptions } from "ridgeprint";
import { bytesAt } from "./prints.ts";
import { Stopwatch, type Times } from "./stopwatch.ts";

/** `crowdUrl` is an export under the same passphrase. The touch is of a finger that is not in it. */
export async function vaultSync(server: SyncOptions, crowdUrl: string, touchUrl: string): Promise<Times> {
  const [engine, watch] = [await createEngine(), new Stopwatch()];
  const [crowd, touch] = [await bytesAt(crowdUrl), await bytesAt(touchUrl)];
  const [sender, receiver] = [await engine.openVault("sender"), await engine.openVault("receiver")];
  const people = await watch.time("import", () => sender.import(crowd, server.passphrase));
  await watch.time("the first sync, sending", () => sender.sync(server));
  const { received } = await watch.time("the first sync, receiving", () => receiver.sync(server));
  if (received !== people) throw new Error(`${String(received)} of ${String(people)} people arrived`);
  await Promise.all([sender.list(), receiver.list()]);

  await sender.enroll("one more", [touch]);
  await watch.time("one change, sending", () => sender.sync(server));
  await watch.time("one change, receiving", () => receiver.sync(server));
  await watch.time("no change", () => receiver.sync(server));
  await Promise.all([sender.destroy(), receiver.destroy()]);
  return watch.times;
}
