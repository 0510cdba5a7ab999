import { Autocomplete, Checkbox, Group, Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";

import { http } from "@/api/client";
import { useGroupNames } from "@/parts/boards";
import { Touches } from "@/parts/dialogs";

import { BulkDialog, type Bulk } from "./BulkDialog";

export function at(device: string) {
  return { params: { path: { device } } };
}

export function GroupInput(props: {
  value: string;
  onChange: (group: string) => void;
  description?: string;
}) {
  return <Autocomplete label="Group" data={useGroupNames()} limit={8} {...props} />;
}

export function RevokeDialog(bulk: Bulk) {
  const [isSure, setSure] = useInputState(false);
  return (
    <BulkDialog
      {...bulk}
      verb="Revoke"
      past="Revoked"
      danger
      ready={isSure}
      each={(id) => http.POST("/v1/devices/{device}/revoke", at(id))}
    >
      <Touches boards={bulk.boards.length}>
        A revoked board gets no more secrets, and is cut off from the broker. Revoke a key that may
        be in other hands; decommission a board that leaves in good order.
      </Touches>
      <Checkbox
        label="I understand that a revoked key can never be endorsed again"
        checked={isSure}
        onChange={setSure}
      />
    </BulkDialog>
  );
}

export function DecommissionDialog(bulk: Bulk) {
  return (
    <BulkDialog
      {...bulk}
      verb="Decommission"
      past="Decommissioned"
      danger
      each={(id) => http.POST("/v1/devices/{device}/decommission", at(id))}
    >
      <Touches boards={bulk.boards.length}>
        Each is told to remove its apps, and loses its name, group, labels and logs. It can be
        endorsed again later.
      </Touches>
    </BulkDialog>
  );
}

export function AttestDialog(bulk: Bulk) {
  return (
    <BulkDialog
      {...bulk}
      verb="Attest"
      past="Asked for fresh evidence from"
      each={(id) => http.POST("/v1/devices/{device}/attest", at(id))}
    >
      <Text>
        Each board is asked for fresh evidence now, or when it next connects. Its apps keep running.
      </Text>
    </BulkDialog>
  );
}

export function LabelDialog(bulk: Bulk) {
  const [key, setKey] = useInputState("");
  const [value, setValue] = useInputState("");
  const body = { labels: { [key.trim()]: value.trim() || null } };
  return (
    <BulkDialog
      {...bulk}
      verb="Label"
      past="Labelled"
      each={(id) => http.PATCH("/v1/devices/{device}", { ...at(id), body })}
    >
      <Group grow align="flex-start">
        <TextInput
          label="Key"
          description="Lower case, digits, - and _"
          required
          pattern="[a-z0-9][a-z0-9_\-]*"
          data-autofocus
          value={key}
          onChange={setKey}
        />
        <TextInput
          label="Value"
          description="Empty removes the label"
          value={value}
          onChange={setValue}
        />
      </Group>
    </BulkDialog>
  );
}

export function GroupDialog(bulk: Bulk) {
  const [group, setGroup] = useInputState("");
  const body = { group: group.trim() || null, labels: {} };
  return (
    <BulkDialog
      {...bulk}
      verb="Move"
      past="Moved"
      each={(id) => http.PATCH("/v1/devices/{device}", { ...at(id), body })}
    >
      <Touches boards={bulk.boards.length}>
        A board's group decides which rollouts reach it, and which secrets it gets.
      </Touches>
      <GroupInput
        description="A new name makes a group. Empty takes the boards out of theirs."
        value={group}
        onChange={setGroup}
      />
    </BulkDialog>
  );
}
