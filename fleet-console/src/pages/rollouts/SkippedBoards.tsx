import { Group, Stack, Text } from "@mantine/core";

import type { BoardName, Skipped } from "@/generated/api";
import { BoardLink } from "@/parts/boards";
import { number, plural } from "@/parts/format";

export function Examples({ boards, examples }: { boards: number; examples: BoardName[] }) {
  return (
    <Group gap="2px 12px" fz="xs">
      {examples.map(({ id, name }) => (
        <BoardLink key={id} id={id} name={name} />
      ))}
      {examples.length > 0 && boards > examples.length && (
        <span className="dim">and {number(boards - examples.length)} more</span>
      )}
    </Group>
  );
}

export function SkippedBoards({ skipped }: { skipped: Skipped[] }) {
  return (
    <Stack gap="sm">
      {skipped.map((some) => (
        <div key={some.cause + some.detail}>
          <Text>
            <b>{plural(some.boards, "board")} skipped:</b> {some.detail}
          </Text>
          <Examples {...some} />
        </div>
      ))}
    </Stack>
  );
}
