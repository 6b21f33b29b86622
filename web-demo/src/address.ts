/** The address of one of the site's files, in this script's build. The service worker goes by that. */
export function addressOf(path: string): string {
  return path + new URL(import.meta.url).search;
}
