// A vault's calls. Prints are templates unless a name says otherwise, so that extraction hides nothing.

import { createEngine, type Print } from "ridgeprint";
import { bytesAt } from "./prints.ts";
import { Stopwatch, type Times } from "./stopwatch.ts";

const RUNS = 15;

/** `crowdUrl` is an export to fill the vault from. The touches are of a finger that is not in it. */
export async function vaultCalls(crowdUrl: string, passphrase: string, touchUrls: string[]): Promise<Times> {
  const [engine, watch] = [await createEngine({ backend: "cpu" }), new Stopwatch()];
  const [crowd, files] = [await bytesAt(crowdUrl), await Promise.all(touchUrls.map(bytesAt))];
  const touches = await Promise.all(files.map((file) => engine.extract(file)));
  const [probe, file] = [touches[0], files[0]];
  if (!probe || !file) throw new Error("give at least one touch");

  let vault = await watch.time("create", () => engine.openVault("bench"));
  const reopen = async (): Promise<void> => {
    vault.close();
    vault = await watch.time("open", () => engine.openVault("bench"));
  };
  await watch.time("import", () => vault.import(crowd, passphrase));
  const enrol = (id: string, prints: Print[]): Promise<unknown> =>
    vault.enroll(id, prints, { replace: true, allowDuplicate: true });
  await watch.repeat("enroll 1 touch, looking for a duplicate", RUNS, () =>
    vault.enroll("one 0", [probe], { replace: true }),
  );
  await watch.repeat("enroll 1 touch", RUNS, (run) => enrol(`one ${String(run)}`, [probe]));
  await watch.repeat("enroll 10 touches", RUNS, (run) => enrol(`ten ${String(run)}`, touches));
  await watch.repeat("enroll 3 PNG files", 3, (run) => enrol(`files ${String(run)}`, files.slice(0, 3)));
  await watch.repeat("verify against 1 touch", RUNS, () => vault.verify("one 0", probe));
  await watch.repeat("verify against 10 touches", RUNS, () => vault.verify("ten 0", probe));
  await watch.repeat("verify a PNG file", RUNS, () => vault.verify("one 0", file));
  await watch.repeat("remove", RUNS, (run) => vault.remove(`ten ${String(run)}`));

  for (let run = 0; run < 3; run++) {
    await reopen();
    await watch.time("the first list", () => vault.list());
    await reopen();
    await watch.time("the first identify", () => vault.identify(probe));
  }
  await watch.repeat("list", RUNS, () => vault.list());
  await watch.repeat("due", RUNS, () => vault.due());
  await watch.repeat("identify", RUNS, () => vault.identify(probe));
  for (let run = 1; run < RUNS; run++) {
    await vault.remove(`one ${String(run)}`);
    await watch.time("identify after a removal", () => vault.identify(probe));
  }

  await watch.time("export", () => vault.export(passphrase));
  await watch.time("import, replacing all", () => vault.import(crowd, passphrase, { replace: true }));
  await watch.time("removeDamaged", () => vault.removeDamaged());
  await watch.time("destroy", () => vault.destroy());

  (await engine.openVault("locked", { passphrase })).close();
  await (
    await watch.time("open an empty one by passphrase", () => engine.openVault("locked", { passphrase }))
  ).destroy();
  return watch.times;
}
