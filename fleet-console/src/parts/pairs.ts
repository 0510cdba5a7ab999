/** Text with one KEY=VALUE a line. */
export function parsePairs(text: string): Record<string, string> {
  const lines = text.split("\n").filter((line) => line.trim());
  return Object.fromEntries(
    lines.map((line) => {
      const equals = line.indexOf("=");
      if (equals < 1) throw new Error(`"${line}" is not of the form key=value.`);
      return [line.slice(0, equals).trim(), line.slice(equals + 1)];
    }),
  );
}

export function formatPairs(pairs: Record<string, string | number>, between = "\n") {
  return Object.entries(pairs)
    .map(([key, value]) => `${key}=${value}`)
    .join(between);
}
