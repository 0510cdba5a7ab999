import { Package, Upload } from "lucide-react";

import { api, SLOWLY } from "@/api/client";
import { Opens } from "@/parts/dialogs";
import { number, sum } from "@/parts/format";
import { List, usePaging } from "@/parts/List";
import { None, Page, Panel, To } from "@/parts/Page";
import { Empty } from "@/parts/states";
import { Tag } from "@/parts/Tag";
import { Time } from "@/parts/values";

import { UploadDialog } from "./UploadDialog";

export function AppsPage() {
  const paging = usePaging<string>(50);
  const apps = api.useQuery("get", "/v1/apps", {
    params: { query: { after: paging.cursor, limit: paging.limit } },
  });
  const census = api.useQuery("get", "/v1/census", {}, SLOWLY).data;
  const boardsOf = (name: string) =>
    sum(census?.releases.filter(({ app }) => app === name).map(({ boards }) => boards) ?? []);
  return (
    <Page
      title="Apps"
      about="WebAssembly modules, their releases and their secrets."
      actions={
        <Opens needs="developer" variant="filled" icon={Upload} dialog={<UploadDialog />}>
          Upload a release
        </Opens>
      }
    >
      <Panel flush>
        <List
          label="Apps"
          query={apps}
          paging={paging}
          rowKey={({ name }) => name}
          empty={
            <Empty title="No apps yet" icon={Package}>
              Build a module with watz build, and upload it.
            </Empty>
          }
          columns={[
            {
              title: "App",
              cell: ({ name, awaiting_approval: waiting }) => (
                <>
                  <To href={`/apps/${name}`}>{name}</To>{" "}
                  {waiting > 0 && <Tag tone="warn">{waiting} to approve</Tag>}
                </>
              ),
            },
            {
              title: census?.exact === false ? "Boards (estimate)" : "Boards",
              right: true,
              cell: ({ name }) => (census ? number(boardsOf(name)) : <None />),
            },
            { title: "Releases", right: true, cell: ({ releases }) => number(releases) },
            { title: "Secrets", right: true, wide: true, cell: ({ secrets }) => number(secrets) },
            {
              title: "Changed",
              right: true,
              wide: true,
              cell: ({ changed_at }) => <Time at={changed_at} />,
            },
          ]}
        />
      </Panel>
    </Page>
  );
}
