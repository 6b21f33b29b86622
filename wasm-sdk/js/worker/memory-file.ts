import type { Pages } from "../protocol.js";
import type { GalleryFile } from "./gallery-file.js";

const PAGE = 1 << 20;

/** In pages, so that it grows without copying, and past the size that one buffer may have. */
export function memoryFile(file: Pages): GalleryFile {
  return {
    size: () => file.size,
    read(at, into) {
      if (at + into.length > file.size) throw new Error("the file ends too soon");
      eachPage(at, into, (number, offset, part) => {
        const page = file.pages.get(number);
        if (page) part.set(page.subarray(offset, offset + part.length));
        else part.fill(0);
      });
    },
    write(at, bytes) {
      eachPage(at, bytes, (number, offset, part) => {
        const page = file.pages.get(number) ?? new Uint8Array(PAGE);
        page.set(part, offset);
        file.pages.set(number, page);
      });
      file.size = Math.max(file.size, at + bytes.length);
    },
    flush: () => undefined,
    truncate(size) {
      for (const [number, page] of file.pages) {
        if (number * PAGE >= size) file.pages.delete(number);
        else page.fill(0, size - number * PAGE);
      }
      file.size = size;
    },
    close: () => undefined,
  };
}

function eachPage(
  at: number,
  bytes: Uint8Array,
  visit: (page: number, offset: number, part: Uint8Array) => void,
): void {
  for (let done = 0; done < bytes.length;) {
    const offset = (at + done) % PAGE;
    const part = bytes.subarray(done, done + PAGE - offset);
    visit(Math.floor((at + done) / PAGE), offset, part);
    done += part.length;
  }
}
