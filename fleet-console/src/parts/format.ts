const numbers = new Intl.NumberFormat("en");

export function number(value: number) {
  return numbers.format(value);
}

export function plural(count: number, noun: string) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** It rounds down, so that 100% means all. */
export function percent(part: number, whole: number) {
  return whole ? `${Math.floor((1000 * part) / whole) / 10}%` : "–";
}

export function sum(values: number[]) {
  return values.reduce((total, value) => total + value, 0);
}

export function bytes(size: number) {
  const power = Math.min(3, Math.floor(Math.log2(size || 1) / 10));
  return `${number(Number((size / 1024 ** power).toFixed(1)))} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

export function duration(seconds: number) {
  const units = [
    [86400, "day"],
    [3600, "hour"],
    [60, "minute"],
  ] as const;
  const [size, unit] = units.find(([size]) => seconds && seconds % size === 0) ?? [1, "second"];
  return plural(seconds / size, unit);
}

/** `firmware_too_old` becomes "Firmware too old". */
export function words(slug: string) {
  return slug.charAt(0).toUpperCase() + slug.slice(1).replaceAll("_", " ");
}

export function boardName(board: { id: string; name?: string | null }) {
  return board.name ?? board.id.slice(0, 12);
}

/** `account:ada` becomes "ada", and `token:7:ci` becomes "ci". */
export function actorName(actor: string) {
  return actor.replace(/^(account|token:\d+):/, "");
}

export function messageOf(error: unknown) {
  return error instanceof Error ? error.message : String(error);
}
