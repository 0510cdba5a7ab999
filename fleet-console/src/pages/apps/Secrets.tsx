import { Group, Stack } from "@mantine/core";
import { KeyRound, Plus } from "lucide-react";

import { api } from "@/api/client";
import { useCan } from "@/api/me";
import type { Secret } from "@/generated/api";
import { Opens } from "@/parts/dialogs";
import { bytes, duration } from "@/parts/format";
import { Facts, Panel } from "@/parts/Page";
import { Empty, Loaded } from "@/parts/states";
import { Tag } from "@/parts/Tag";
import { Time } from "@/parts/values";

import { Receipts } from "./Receipts";
import { ofApp } from "./releases";
import { DeleteDialog, GrantDialog, LeaseDialog, SetDialog, VersionDialog } from "./secretDialogs";

export function Secrets({ app }: { app: string }) {
  const secrets = api.useQuery("get", "/v1/secrets/{app}", ofApp(app));
  const leases = api.useQuery("get", "/v1/apps/{app}/leases", ofApp(app)).data;
  const canSet = useCan()("operator");
  return (
    <Loaded query={secrets}>
      {(all) => {
        const add = (
          <Opens
            needs="operator"
            icon={Plus}
            dialog={<SetDialog app={app} taken={all.map(({ name }) => name)} />}
          >
            Add a secret
          </Opens>
        );
        if (!all.length)
          return (
            <Panel flush>
              <Empty title="No secrets yet" icon={KeyRound} action={add}>
                A model, a data set or a key. A board gets it only after proving which release is
                asking.
              </Empty>
            </Panel>
          );
        return (
          <Stack>
            {all.map((secret) => (
              <Card
                key={secret.name}
                secret={secret}
                lease={leases?.find((lease) => lease.secret === secret.name)?.seconds}
              />
            ))}
            {canSet && <Group>{add}</Group>}
          </Stack>
        );
      }}
    </Loaded>
  );
}

function Card({ secret, lease }: { secret: Secret; lease?: number }) {
  const actions = (
    <>
      <Opens needs="operator" size="xs" dialog={<SetDialog app={secret.app} secret={secret} />}>
        Rotate
      </Opens>
      {secret.versions.length > 1 && (
        <Opens needs="operator" size="xs" dialog={<VersionDialog secret={secret} />}>
          Use another version
        </Opens>
      )}
      <Opens needs="operator" size="xs" dialog={<GrantDialog secret={secret} />}>
        Grant
      </Opens>
      <Opens needs="operator" size="xs" dialog={<LeaseDialog secret={secret} lease={lease} />}>
        Lease
      </Opens>
      <Opens needs="operator" size="xs" danger dialog={<DeleteDialog secret={secret} />}>
        Delete
      </Opens>
    </>
  );
  return (
    <Panel title={secret.name} actions={actions}>
      <div className="halves">
        <div>
          <Facts
            facts={{
              "Current version": (
                <>
                  {secret.version}, of {bytes(secret.size)}, uploaded{" "}
                  <Time at={secret.created_at} />
                </>
              ),
              "Versions kept": secret.versions.join(", "),
              "Granted on": !secret.groups ? (
                "All boards"
              ) : secret.groups.length ? (
                <Group gap={4}>
                  {secret.groups.map((group) => (
                    <Tag key={group}>{group}</Tag>
                  ))}
                </Group>
              ) : (
                "No board"
              ),
              "Granted to": secret.unvetted ? (
                <Tag tone="warn">Any release, unapproved too</Tag>
              ) : (
                "Releases that an operator approved"
              ),
              Lease: lease ? `${duration(lease)}, then a board must attest again` : "None",
            }}
          />
        </div>
        <Receipts secret={secret} />
      </div>
    </Panel>
  );
}
