import { Text } from "@mantine/core";

import { http } from "@/api/client";
import type { Group } from "@/generated/api";
import { useGroups } from "@/parts/boards";
import { Dialog, FormDialog, Opens, Touches } from "@/parts/dialogs";
import { number } from "@/parts/format";
import { BUTTONS, List } from "@/parts/List";
import { Empty } from "@/parts/states";
import { Tag } from "@/parts/Tag";

export function GroupsDialog() {
  return (
    <Dialog title="Groups">
      <Text c="dimmed" mb="sm">
        The boards of a protected group run only what an operator has approved.
      </Text>
      <List
        label="Groups"
        query={useGroups()}
        rowKey={({ name }) => name}
        empty={<Empty title="No groups yet">Select boards, and move them to one.</Empty>}
        columns={[
          {
            title: "Group",
            cell: (group) => (
              <>
                <bdi>{group.name}</bdi> {group.protected && <Tag tone="good">Protected</Tag>}
              </>
            ),
          },
          { title: "Boards", right: true, cell: ({ boards }) => number(boards) },
          {
            ...BUTTONS,
            cell: (group) => (
              <Opens needs="operator" size="xs" dialog={<ProtectDialog group={group} />}>
                {group.protected ? "Unprotect" : "Protect"}
              </Opens>
            ),
          },
        ]}
      />
    </Dialog>
  );
}

function ProtectDialog({ group }: { group: Group }) {
  const verb = group.protected ? "Unprotect" : "Protect";
  return (
    <FormDialog
      title={`${verb} ${group.name}`}
      submit={verb}
      run={() =>
        http.POST("/v1/groups", { body: { name: group.name, protected: !group.protected } })
      }
      done={`${verb}ed ${group.name}.`}
    >
      <Touches boards={group.boards}>
        {group.protected
          ? "Developers can then roll out to them without an operator."
          : "What only a developer has approved is taken off them."}
      </Touches>
    </FormDialog>
  );
}
