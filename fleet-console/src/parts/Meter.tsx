import { Group } from "@mantine/core";

import { number, sum } from "./format";
import type { Tone } from "./Tag";

export interface Share {
  label: string;
  value: number;
  tone: Tone;
}

export function Meter({ shares, of }: { shares: Share[]; of?: number }) {
  const shown = shares.filter(({ value }) => value > 0);
  const whole = Math.max(of ?? 0, sum(shown.map(({ value }) => value)));
  const label = shown.map(({ label, value }) => `${label}: ${number(value)}`).join(", ");
  return (
    <div className="meter" role="img" aria-label={label || "None"} title={label}>
      {shown.map(({ label, value, tone }) => (
        <span key={label} data-tone={tone} style={{ width: `${(100 * value) / whole}%` }} />
      ))}
    </div>
  );
}

export function Legend({ shares }: { shares: Share[] }) {
  return (
    <Group gap="4px 16px" fz="xs">
      {shares
        .filter(({ value }) => value > 0)
        .map(({ label, value, tone }) => (
          <span key={label} className="nowrap">
            <span className="dot" data-tone={tone} /> <span className="dim">{label}:</span>{" "}
            {number(value)}
          </span>
        ))}
    </Group>
  );
}
