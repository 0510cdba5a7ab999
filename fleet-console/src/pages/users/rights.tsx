import { Group, Radio, Stack, TagsInput } from "@mantine/core";

import { api } from "@/api/client";
import { ROLES, type Role } from "@/api/me";
import { words } from "@/parts/format";
import { Tag } from "@/parts/Tag";

export interface Rights {
  role: Role;
  apps: string[];
}

const ABOUT: Record<Role, string> = {
  viewer: "Reads everything but the audit log",
  developer: "Uploads and rolls out its own apps",
  operator: "Also endorses, revokes, approves and sets secrets",
  admin: "Also manages users, tokens and webhooks",
};

export function RightsInput({
  value,
  onChange,
}: {
  value: Rights;
  onChange: (rights: Rights) => void;
}) {
  const apps = api.useQuery("get", "/v1/apps", { params: { query: { limit: 1000 } } }).data ?? [];
  return (
    <>
      <Radio.Group
        label="Role"
        value={value.role}
        onChange={(role) => onChange({ role: role as Role, apps: [] })}
      >
        <Stack gap="xs" mt={6}>
          {ROLES.map((role) => (
            <Radio key={role} value={role} label={words(role)} description={ABOUT[role]} />
          ))}
        </Stack>
      </Radio.Group>
      {value.role === "developer" && (
        <TagsInput
          label="Apps"
          data={apps.map(({ name }) => name)}
          value={value.apps}
          onChange={(names) => onChange({ ...value, apps: names })}
        />
      )}
    </>
  );
}

export function RightsTags({ role, apps }: { role: string; apps: string[] }) {
  return (
    <Group gap={4}>
      <Tag tone={role === "admin" ? "odd" : role === "viewer" ? "plain" : "info"}>
        {words(role)}
      </Tag>
      <span className="dim">{apps.join(", ")}</span>
    </Group>
  );
}
