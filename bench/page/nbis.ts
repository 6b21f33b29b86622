// Extraction and comparison beside mindtct and bozorth3.

import { createEngine, type Template } from "ridgeprint";
import { bareEngine, encodedFile } from "./bare.ts";
import { bytesAt, type LabelledPrint, unlessRefused } from "./prints.ts";
import { Stopwatch, type Times } from "./stopwatch.ts";

/** baseline/src/bindings.rs, described here because the checks run without its build. */
interface Baseline {
  default(): Promise<unknown>;
  Print: { extract(file: Uint8Array): Minutiae | undefined };
}

interface Minutiae {
  compare(other: Minutiae): number;
  free(): void;
}

type Runner = "sdk" | "bare" | "nbis";

interface Results extends Record<"extraction" | "impostor" | "genuine", Times<Runner>> {
  refused: number;
  /** The bare module's memory, which never shrinks, after all of the prints. */
  memoryBytes: number;
}

export async function againstNbis(baselineUrl: string, prints: LabelledPrint[]): Promise<Results> {
  const baseline = (await import(baselineUrl)) as Baseline;
  await baseline.default();
  const [engine, { bare, memory }] = await Promise.all([createEngine({ backend: "cpu" }), bareEngine()]);

  // This pass is not timed, and lets the browser optimise all three modules.
  const usable: (LabelledPrint & { file: Uint8Array; template: Template; minutiae: Minutiae })[] = [];
  for (const print of prints) {
    const file = await bytesAt(print.url);
    const [template, minutiae] = [
      await engine.extract(file).catch(unlessRefused),
      baseline.Print.extract(file),
    ];
    if (!template || !minutiae) continue;
    const bytes = (await bare.extract(encodedFile(file))) as Uint8Array;
    await engine.compare(template, template);
    bare.compare(bytes, bytes);
    minutiae.compare(usable[0]?.minutiae ?? minutiae);
    usable.push({ ...print, file, template, minutiae });
  }

  const extraction = new Stopwatch<Runner>();
  for (const { file } of usable) {
    await extraction.race({
      sdk: () => engine.extract(file),
      bare: () => bare.extract(encodedFile(file)),
      nbis: () => baseline.Print.extract(file)?.free(),
    });
  }

  const [impostor, genuine] = [new Stopwatch<Runner>(), new Stopwatch<Runner>()];
  for (const [index, a] of usable.entries()) {
    for (const b of usable.slice(0, index).filter(({ folder }) => folder === a.folder)) {
      const bytes = [a.template.toBytes(), b.template.toBytes()] as const;
      await (a.finger === b.finger ? genuine : impostor).race({
        sdk: () => engine.compare(a.template, b.template),
        bare: (): unknown => bare.compare(...bytes),
        nbis: () => a.minutiae.compare(b.minutiae),
      });
    }
  }
  if (!("sdk" in impostor.times && "sdk" in genuine.times))
    throw new Error("give at least two impressions of two fingers");
  return {
    extraction: extraction.times,
    impostor: impostor.times,
    genuine: genuine.times,
    refused: prints.length - usable.length,
    memoryBytes: memory.buffer.byteLength,
  };
}
