import { ScrollText } from "lucide-react";

import { api } from "@/api/client";
import type { AuditEntry } from "@/generated/api";
import { useAddress } from "@/parts/address";
import { AddressInput } from "@/parts/AddressInput";
import { BoardLink } from "@/parts/boards";
import { Dialog, Opens } from "@/parts/dialogs";
import { BUTTONS, List, usePaging } from "@/parts/List";
import { None, Page, Panel } from "@/parts/Page";
import { Empty } from "@/parts/states";
import { Tag } from "@/parts/Tag";
import { Time } from "@/parts/values";

const FILTERS = {
  actor: "Actor, such as account:ada",
  action: "Action, such as device.revoke",
  subject: "Subject, such as an app",
};
const DESTRUCTIVE = /revoke|delete|retire|decommission|rollback|reset/;

export function AuditPage() {
  const [parameters] = useAddress();
  const filter = Object.fromEntries(
    Object.keys(FILTERS).map((name) => [name, parameters.get(name) || undefined]),
  );
  const paging = usePaging<number>(25, JSON.stringify(filter));
  const entries = api.useQuery("get", "/v1/audit", {
    params: { query: { ...filter, before: paging.cursor, limit: paging.limit } },
  });
  return (
    <Page title="Audit log" about="Who changed what. No entry can be changed or removed.">
      <div className="filters even">
        {Object.entries(FILTERS).map(([name, hint]) => (
          <AddressInput key={name} name={name} aria-label={hint} placeholder={hint} />
        ))}
      </div>
      <Panel flush>
        <List
          label="Audit log"
          query={entries}
          paging={paging}
          rowKey={({ id }) => id}
          empty={
            <Empty title="No entry matches" icon={ScrollText}>
              A filter must match the whole value.
            </Empty>
          }
          columns={[
            { title: "When", cell: ({ time }) => <Time at={time} /> },
            {
              title: "Actor",
              cell: ({ actor, address }) => (
                <>
                  <div className="nowrap">{actor}</div>
                  <div className="dim small">{address}</div>
                </>
              ),
            },
            {
              title: "Action",
              cell: ({ action }) => (
                <Tag tone={DESTRUCTIVE.test(action) ? "bad" : "plain"}>{action}</Tag>
              ),
            },
            { title: "Subject", cell: subjectOf },
            { title: "Summary", wide: true, width: "34%", cell: summaryOf },
            {
              ...BUTTONS,
              cell: (entry) => (
                <Opens needs="operator" size="compact-xs" dialog={<Whole entry={entry} />}>
                  Details
                </Opens>
              ),
            },
          ]}
        />
      </Panel>
    </Page>
  );
}

function subjectOf({ action, subject }: AuditEntry) {
  if (action.startsWith("device.") && /^[0-9a-f]{32}$/.test(subject))
    return <BoardLink id={subject} />;
  return subject ? <bdi title={subject}>{shortened(subject)}</bdi> : <None />;
}

function summaryOf({ details, subject }: AuditEntry) {
  const plain = Object.entries(details).filter(
    ([, value]) => value && value !== subject && typeof value !== "object",
  );
  return plain.slice(0, 4).map(([name, value]) => (
    <span key={name} className="detail anywhere">
      <span className="dim">{name}</span> <bdi>{shortened(String(value))}</bdi>
    </span>
  ));
}

function shortened(text: string) {
  return /^[0-9a-f]{32,}$/.test(text)
    ? text.slice(0, 12)
    : text.length > 60
      ? `${text.slice(0, 60)}…`
      : text;
}

function Whole({ entry }: { entry: AuditEntry }) {
  return (
    <Dialog title={`Entry ${entry.id}`}>
      <pre className="terminal mono" tabIndex={0}>
        {JSON.stringify(entry, null, 2)}
      </pre>
    </Dialog>
  );
}
