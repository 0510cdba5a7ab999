import { Checkbox, Group, Stack, TagsInput, Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { Plus, Webhook as WebhookIcon } from "lucide-react";
import { useState } from "react";

import { answer, api, http } from "@/api/client";
import type { Event, Webhook } from "@/generated/api";
import { EVENTS } from "@/generated/codes";
import { Dialog, FormDialog, Opens, ShownOnce, useDialog } from "@/parts/dialogs";
import { BUTTONS, List, usePaging } from "@/parts/List";
import { Page, Panel } from "@/parts/Page";
import { Empty, Loaded } from "@/parts/states";
import { Tag } from "@/parts/Tag";
import { Time } from "@/parts/values";

export function WebhooksPage() {
  const webhooks = api.useQuery("get", "/v1/webhooks");
  const allowed = api.useQuery("get", "/v1/webhook-networks");
  return (
    <Page
      title="Webhooks"
      about="Signed calls to your systems when something happens."
      actions={
        <Opens needs="admin" variant="filled" icon={Plus} dialog={<AddDialog />}>
          Add a webhook
        </Opens>
      }
    >
      <Panel flush>
        <List
          label="Webhooks"
          query={webhooks}
          rowKey={({ id }) => id}
          empty={
            <Empty title="No webhooks" icon={WebhookIcon}>
              Add one to hear of refusals, revocations and rollouts.
            </Empty>
          }
          columns={[
            { title: "URL", cell: ({ url }) => <span className="mono anywhere">{url}</span> },
            {
              title: "Events",
              wide: true,
              width: "40%",
              cell: ({ events }) => (
                <Group gap={4}>
                  {events.map((event) => (
                    <Tag key={event}>{event}</Tag>
                  ))}
                </Group>
              ),
            },
            { title: "Added", wide: true, cell: ({ created_at }) => <Time at={created_at} /> },
            {
              ...BUTTONS,
              cell: (webhook) => (
                <>
                  <Opens needs="admin" size="xs" dialog={<Deliveries webhook={webhook.id} />}>
                    Deliveries
                  </Opens>
                  <Opens needs="admin" size="xs" danger dialog={<RemoveDialog webhook={webhook} />}>
                    Remove
                  </Opens>
                </>
              ),
            },
          ]}
        />
      </Panel>
      <Panel
        title="Private networks"
        about="A webhook may call public addresses, and these."
        actions={
          allowed.data && (
            <Opens
              needs="admin"
              size="xs"
              dialog={<NetworksDialog before={allowed.data.networks} />}
            >
              Change
            </Opens>
          )
        }
      >
        <Loaded query={allowed}>
          {({ networks }) => (
            <Group gap={4}>
              {networks.length
                ? networks.map((network) => <Tag key={network}>{network}</Tag>)
                : "None."}
            </Group>
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}

function AddDialog() {
  const show = useDialog();
  const [url, setUrl] = useInputState("");
  const [events, setEvents] = useState<string[]>([...EVENTS]);
  return (
    <FormDialog
      title="Add a webhook"
      submit="Add"
      ready={events.length > 0}
      run={() => answer(http.POST("/v1/webhooks", { body: { url, events: events as Event[] } }))}
      done={({ secret }) => show(<ShownOnce title="The key that signs its calls" value={secret} />)}
    >
      <TextInput
        label="URL"
        type="url"
        placeholder="https://example.com/watz"
        required
        data-autofocus
        value={url}
        onChange={setUrl}
      />
      <Checkbox.Group label="Events" value={events} onChange={setEvents}>
        <Stack gap="xs" mt={6}>
          {EVENTS.map((event) => (
            <Checkbox key={event} value={event} label={event} />
          ))}
        </Stack>
      </Checkbox.Group>
    </FormDialog>
  );
}

function RemoveDialog({ webhook }: { webhook: Webhook }) {
  return (
    <FormDialog
      title="Remove the webhook"
      submit="Remove"
      danger
      run={() =>
        http.DELETE("/v1/webhooks/{webhook}", { params: { path: { webhook: webhook.id } } })
      }
      done="The webhook is removed."
    >
      <Text className="anywhere">
        {webhook.url} gets no more calls, and those that wait are dropped. No board is touched.
      </Text>
    </FormDialog>
  );
}

function NetworksDialog({ before }: { before: string[] }) {
  const [networks, setNetworks] = useState(before);
  return (
    <FormDialog
      title="Private networks"
      submit="Save"
      run={() => http.PUT("/v1/webhook-networks", { body: { networks } })}
      done="Saved."
    >
      <TagsInput
        label="Networks"
        description="Such as 10.20.0.0/16. Press Enter after each."
        value={networks}
        onChange={setNetworks}
      />
    </FormDialog>
  );
}

function Deliveries({ webhook }: { webhook: number }) {
  const paging = usePaging<number>(10);
  const deliveries = api.useQuery("get", "/v1/webhooks/{webhook}/deliveries", {
    params: { path: { webhook }, query: { before: paging.cursor, limit: paging.limit } },
  });
  return (
    <Dialog title="Deliveries">
      <List
        label="Deliveries"
        query={deliveries}
        paging={paging}
        rowKey={({ id }) => id}
        empty={<Empty title="Nothing was sent in the last 30 days" />}
        columns={[
          { title: "When", cell: ({ created_at }) => <Time at={created_at} /> },
          { title: "Event", cell: ({ event }) => event },
          {
            title: "Outcome",
            cell: ({ delivered_at, next_attempt_at, last_error }) =>
              delivered_at ? (
                <Tag tone="good">Delivered</Tag>
              ) : (
                <>
                  <Tag tone={next_attempt_at ? "warn" : "bad"}>
                    {next_attempt_at ? "Trying" : "Given up"}
                  </Tag>
                  <Text size="xs" c="dimmed">
                    {last_error}
                  </Text>
                </>
              ),
          },
          { title: "Attempts", right: true, cell: ({ attempts }) => attempts },
        ]}
      />
    </Dialog>
  );
}
