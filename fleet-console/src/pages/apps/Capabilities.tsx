import { Group, Text } from "@mantine/core";

import type { Manifest } from "@/generated/api";
import { bytes, duration } from "@/parts/format";
import { Table } from "@/parts/List";
import { Tag } from "@/parts/Tag";

/** A field that is added to the manifest fails the type check until it is here. */
const SHOWN: Record<keyof Manifest, [title: string, values: (manifest: Manifest) => string[]]> = {
  memory: ["Memory", ({ memory }) => [bytes(memory)]],
  storage: ["Storage", ({ storage }) => [bytes(storage)]],
  cpu: ["Share of a CPU", ({ cpu }) => [`${cpu}%`]],
  secrets: ["Secrets", ({ secrets }) => secrets],
  connect: ["Connects to", ({ connect }) => connect],
  listen: ["Listens on", ({ listen }) => listen],
  streams: ["Streams", ({ streams }) => streams],
  verifiers: ["Other verifiers", ({ verifiers }) => verifiers],
  confidential: [
    "Code",
    ({ confidential }) => [confidential ? "Confidential" : "Readable on the board"],
  ],
  health: [
    "Health check",
    ({ health: { period, interval, timeout } }) => [
      `Healthy for ${duration(period)}`,
      `Within ${duration(timeout)}`,
      ...(interval ? [`Reports every ${duration(interval)}`] : []),
    ],
  ],
};

function compare(manifest: Manifest, before = manifest) {
  return Object.values(SHOWN).map(([title, values]) => {
    const [now, then] = [values(manifest), values(before)];
    return {
      title,
      kept: now.filter((value) => then.includes(value)),
      added: now.filter((value) => !then.includes(value)),
      removed: then.filter((value) => !now.includes(value)),
    };
  });
}

export function changesOf(manifest: Manifest, before?: Manifest) {
  return compare(manifest, before)
    .filter(({ added, removed }) => added.length + removed.length)
    .map(({ title }) => title);
}

interface Props {
  manifest: Manifest;
  before?: { manifest: Manifest; version: number };
}

export function Capabilities({ manifest, before }: Props) {
  const changes = changesOf(manifest, before?.manifest);
  return (
    <>
      <Text>
        {!before
          ? "This is the app's first release."
          : changes.length
            ? `Changed since version ${before.version}: ${changes.join(", ")}.`
            : `It asks for the same as version ${before.version}.`}
      </Text>
      <div className="panel compact">
        <Table
          label="Capabilities"
          rows={compare(manifest, before?.manifest)}
          rowKey={({ title }) => title}
          columns={[
            { title: "Capability", width: 150, cell: ({ title }) => title },
            {
              title: "It asks for",
              cell: ({ kept, added, removed }) => (
                <Group gap={4}>
                  {kept.map((value) => (
                    <Tag key={value}>{value}</Tag>
                  ))}
                  {added.map((value) => (
                    <Tag key={value} tone="warn">
                      <ins>+ {value}</ins>
                    </Tag>
                  ))}
                  {removed.map((value) => (
                    <Tag key={value}>
                      <del>− {value}</del>
                    </Tag>
                  ))}
                  {!kept.length && !added.length && !removed.length && (
                    <span className="dim">None</span>
                  )}
                </Group>
              ),
            },
          ]}
        />
      </div>
    </>
  );
}
