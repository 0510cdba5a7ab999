import { ActionIcon, CopyButton, Group } from "@mantine/core";
import { Check, Copy } from "lucide-react";
import { useSyncExternalStore } from "react";

import { None } from "./Page";

const relative = new Intl.RelativeTimeFormat("en", { style: "short" });
const absolute = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });
const UNITS = [
  [365 * 86400, "year"],
  [86400, "day"],
  [3600, "hour"],
  [60, "minute"],
] as const;

function everyFewSeconds(tick: () => void) {
  const timer = setInterval(tick, 15_000);
  return () => clearInterval(timer);
}

function describe(time: Date) {
  const seconds = (time.getTime() - Date.now()) / 1000;
  const unit = UNITS.find(([size]) => Math.abs(seconds) >= size);
  if (unit) return relative.format(Math.round(seconds / unit[0]), unit[1]);
  return seconds > 5 ? "within a minute" : "just now";
}

export function Time({ at }: { at: string | null }) {
  const text = useSyncExternalStore(everyFewSeconds, () => at && describe(new Date(at)));
  if (!at) return <None />;
  return (
    <time className="nowrap" dateTime={at} title={absolute.format(new Date(at))}>
      {text}
    </time>
  );
}

export function Hash({ value, whole }: { value: string; whole?: boolean }) {
  return (
    <Group component="span" display="inline-flex" gap={4} wrap="nowrap">
      <span className={whole ? "mono anywhere" : "mono nowrap"} title={value}>
        {whole ? value : value.slice(0, 12)}
      </span>
      <CopyButton value={value}>
        {({ copied, copy }) => (
          <ActionIcon variant="transparent" c="dimmed" size="sm" aria-label="Copy" onClick={copy}>
            {copied ? <Check /> : <Copy />}
          </ActionIcon>
        )}
      </CopyButton>
    </Group>
  );
}

/** A board's id in groups of four, to compare with what the board or its factory list shows. */
export function Fingerprint({ id }: { id: string }) {
  return <span className="mono">{id.match(/.{4}/g)?.join(" ")}</span>;
}
