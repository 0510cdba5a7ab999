import { Button } from "@mantine/core";
import { Lock, SearchX } from "lucide-react";
import { Link, Route, Switch } from "wouter";

import { useCan } from "@/api/me";
import { AppPage } from "@/pages/apps/AppPage";
import { DevicePage } from "@/pages/device/DevicePage";
import { NewRolloutPage } from "@/pages/rollouts/NewRolloutPage";
import { RolloutPage } from "@/pages/rollouts/RolloutPage";
import { Dialogs } from "@/parts/dialogs";
import { Page, Panel } from "@/parts/Page";
import { Empty } from "@/parts/states";

import { Frame } from "./Frame";
import { SECTIONS } from "./sections";

export function Pages() {
  const can = useCan();
  return (
    <Dialogs>
      <Frame>
        <Switch>
          {Object.values(SECTIONS)
            .flat()
            .map(({ href, page: Shown, needs }) => (
              <Route key={href} path={href}>
                {can(needs) ? <Shown /> : <Closed needs={needs} />}
              </Route>
            ))}
          <Route path="/devices/:id">{({ id }) => <DevicePage key={id} id={id} />}</Route>
          <Route path="/apps/:app">{({ app }) => <AppPage key={app} app={app} />}</Route>
          <Route path="/rollouts/new">
            {can("developer") ? <NewRolloutPage /> : <Closed needs="developer" />}
          </Route>
          <Route path="/rollouts/:id">{({ id }) => <RolloutPage key={id} id={Number(id)} />}</Route>
          <Route>
            <Page title="Not found">
              <Panel flush>
                <Empty
                  title="There is no such page"
                  icon={SearchX}
                  action={
                    <Button component={Link} href="/">
                      Go to the overview
                    </Button>
                  }
                />
              </Panel>
            </Page>
          </Route>
        </Switch>
      </Frame>
    </Dialogs>
  );
}

function Closed({ needs }: { needs: string }) {
  return (
    <Page title="Not for your role">
      <Panel flush>
        <Empty title={`This page takes the role ${needs}`} icon={Lock}>
          An admin can change your role.
        </Empty>
      </Panel>
    </Page>
  );
}
