const ALPHABET = new Intl.Collator("en", { numeric: true });
/** It passes over letter case, and characters that cannot be seen. */
const LIKENESS = new Intl.Collator("en", { sensitivity: "accent" });

/** A name in the one form in which it is stored. It is empty if nothing of it can be seen. */
export function tidied(name: string): string {
  const tidy = name.normalize("NFC").replaceAll(/\s+/g, " ").trim();
  return /[^\s\p{Default_Ignorable_Code_Point}]/u.test(tidy) ? tidy : "";
}

/** Whether a reader would take two names for one. */
export function areAlike(a: string, b: string): boolean {
  const seen = (name: string): string => tidied(name.replaceAll(/\p{Default_Ignorable_Code_Point}/gu, ""));
  return LIKENESS.compare(seen(a), seen(b)) === 0;
}

export function alphabetically(a: { id: string }, b: { id: string }): number {
  return ALPHABET.compare(a.id, b.id);
}
