import { Button, Tabs } from "@mantine/core";
import { Rocket, Upload } from "lucide-react";
import { Link } from "wouter";

import { useCan } from "@/api/me";
import { RolloutList } from "@/pages/rollouts/RolloutsPage";
import { useAddress } from "@/parts/address";
import { Opens } from "@/parts/dialogs";
import { words } from "@/parts/format";
import { Page } from "@/parts/Page";

import { Logs } from "./Logs";
import { ReleaseList } from "./ReleaseList";
import { Secrets } from "./Secrets";
import { UploadDialog } from "./UploadDialog";

export function AppPage({ app }: { app: string }) {
  const [parameters, change] = useAddress();
  const can = useCan();
  const tabs = {
    releases: <ReleaseList app={app} />,
    secrets: <Secrets app={app} />,
    rollouts: <RolloutList app={app} />,
    logs: <Logs apps={[app]} />,
  };
  const tab = Object.keys(tabs).find((name) => name === parameters.get("tab")) ?? "releases";
  const actions = can("developer", app) && (
    <>
      <Opens needs="developer" icon={Upload} dialog={<UploadDialog app={app} />}>
        Upload a release
      </Opens>
      <Button
        component={Link}
        href={`/rollouts/new?${new URLSearchParams({ app })}`}
        leftSection={<Rocket />}
      >
        Roll out
      </Button>
    </>
  );
  return (
    <Page title={app} parent={["Apps", "/apps"]} actions={actions}>
      <Tabs value={tab} onChange={(next) => change({ tab: next })} keepMounted={false}>
        <Tabs.List mb="md">
          {Object.keys(tabs).map((name) => (
            <Tabs.Tab key={name} value={name}>
              {words(name)}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        {Object.entries(tabs).map(([name, content]) => (
          <Tabs.Panel key={name} value={name}>
            {content}
          </Tabs.Panel>
        ))}
      </Tabs>
    </Page>
  );
}
