// What a benchmark is given on its command line.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { LabelledPrint } from "../page/prints.ts";
import type { Site } from "./site.ts";

const LABELLED = /^(.+)_\d+\.(?:png|jpe?g|bmp|tiff?|webp|pgm|wsq)$/i;

export function stop(message: string): never {
  console.error(message);
  process.exit(2);
}

export function mustExist(path: string, remedy: string): string {
  return existsSync(path) ? path : stop(`${path} is missing; ${remedy}`);
}

/** Serves the first prints of each folder, so that no one sensor decides the medians. */
export function printsIn(site: Site, folders: string[], perFolder: number): LabelledPrint[] {
  return folders.flatMap((folder) => {
    const names = readdirSync(folder).filter((name) => LABELLED.test(name));
    if (names.length === 0) throw new Error(`${folder} has no image named <finger>_<impression>`);
    return names
      .sort()
      .slice(0, perFolder)
      .map((name) => ({ folder, finger: name.replace(LABELLED, "$1"), url: site.add(join(folder, name)) }));
  });
}
