import { CODES } from "@/generated/codes";

export type CodeName = keyof typeof CODES;

/** A board can report a number that this verifier does not know. */
export function meaningOf(code: string | number): string | undefined {
  return Object.entries(CODES).find(([name, { number }]) => code === name || code === number)?.[1]
    .meaning;
}
