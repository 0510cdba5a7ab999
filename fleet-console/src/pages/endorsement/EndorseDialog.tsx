import { Checkbox, Group, Stack, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";

import { http } from "@/api/client";
import type { Device } from "@/generated/api";
import { GroupInput } from "@/pages/devices/actions";
import { BulkDialog } from "@/pages/devices/BulkDialog";
import { isWeak, Weaknesses } from "@/parts/boards";
import { plural } from "@/parts/format";
import { Notice } from "@/parts/Tag";
import { Fingerprint } from "@/parts/values";

export function EndorseDialog({ boards }: { boards: Device[] }) {
  const [name, setName] = useInputState("");
  const [group, setGroup] = useInputState("");
  const [isSure, setSure] = useInputState(false);
  const weak = boards.filter(({ platform }) => isWeak(platform)).length;
  return (
    <BulkDialog
      boards={boards.map(({ id }) => id)}
      verb="Endorse"
      past="Endorsed"
      ready={!weak || isSure}
      each={(device) =>
        http.POST("/v1/devices", {
          body: { device, name: name.trim() || null, group: group.trim() || null },
        })
      }
    >
      <Stack
        gap={6}
        mah={200}
        className="scroller"
        tabIndex={0}
        role="group"
        aria-label="Fingerprints"
      >
        {boards.map(({ id, platform }) => (
          <Group key={id} gap="xs">
            <Fingerprint id={id} /> <Weaknesses platform={platform} />
          </Group>
        ))}
      </Stack>
      {weak > 0 && (
        <Notice tone="odd" title={`${plural(weak, "board")} cannot protect a secret`}>
          Whoever controls such a board can read what it is given. A production verifier refuses its
          evidence.
          <Checkbox mt="xs" label="Endorse all the same" checked={isSure} onChange={setSure} />
        </Notice>
      )}
      <Group grow>
        {boards.length === 1 && <TextInput label="Name" value={name} onChange={setName} />}
        <GroupInput value={group} onChange={setGroup} />
      </Group>
    </BulkDialog>
  );
}
