import { Text } from "@mantine/core";
import { Bar, BarChart, CartesianGrid, ResponsiveContainer, Tooltip, XAxis, YAxis } from "recharts";

import { number, sum, words } from "@/parts/format";

interface Props {
  bars: { time: string; accepted: number; refused: number }[];
  byDay: boolean;
}

const AXIS = {
  axisLine: false,
  tickLine: false,
  tick: { fill: "var(--mantine-color-dimmed)", fontSize: 11 },
};
const TOOLTIP = {
  background: "var(--mantine-color-body)",
  border: "1px solid var(--line)",
  borderRadius: 8,
};
const compact = new Intl.NumberFormat("en", { notation: "compact" });
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Refusals have a scale of their own, as they would vanish beside what is accepted. */
export default function Charts({ bars, byDay }: Props) {
  const tick = new Intl.DateTimeFormat(
    undefined,
    byDay ? { month: "short", day: "numeric" } : { timeStyle: "short" },
  );
  return (["accepted", "refused"] as const).map((kind) => {
    const isRefused = kind === "refused";
    return (
      <div key={kind} data-tone={isRefused ? "bad" : "info"}>
        <Text size="xs" mb={4}>
          <span className="dot" /> <span className="dim">{words(kind)}:</span>{" "}
          {number(sum(bars.map((bar) => bar[kind])))}
        </Text>
        <ResponsiveContainer height={isRefused ? 110 : 160}>
          <BarChart
            data={bars}
            syncId="attestations"
            aria-label={`${words(kind)} attestations`}
            margin={{ top: 8, bottom: isRefused ? 0 : 12 }}
          >
            <CartesianGrid vertical={false} stroke="var(--line)" />
            <XAxis
              dataKey="time"
              hide={!isRefused}
              minTickGap={40}
              tickFormatter={(time: string) => tick.format(new Date(time))}
              {...AXIS}
            />
            <YAxis
              width={40}
              allowDecimals={false}
              tickCount={isRefused ? 3 : 5}
              tickFormatter={(value: number) => compact.format(value)}
              {...AXIS}
            />
            <Tooltip
              isAnimationActive={false}
              cursor={{ fill: "var(--hover)" }}
              contentStyle={TOOLTIP}
              itemStyle={{ color: "var(--tone)" }}
              labelFormatter={(time) => `From ${moment.format(new Date(String(time)))}`}
              formatter={(value) => number(Number(value))}
            />
            <Bar
              dataKey={kind}
              name={words(kind)}
              fill="var(--mark)"
              radius={[3, 3, 0, 0]}
              isAnimationActive={false}
            />
          </BarChart>
        </ResponsiveContainer>
      </div>
    );
  });
}
