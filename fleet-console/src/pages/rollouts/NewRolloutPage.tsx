import {
  Accordion,
  Autocomplete,
  Checkbox,
  Group,
  NativeSelect,
  SimpleGrid,
  Stack,
  Textarea,
  TextInput,
} from "@mantine/core";
import { useState, type ChangeEvent, type ReactNode } from "react";

import { api } from "@/api/client";
import { useReleases } from "@/pages/apps/releases";
import { useAddress } from "@/parts/address";
import { useGroupNames } from "@/parts/boards";
import { words } from "@/parts/format";
import { Page, Panel } from "@/parts/Page";

import { AMOUNT, BLANK, DAYS, takesSettings, type Form } from "./form";
import { Preview } from "./Preview";

const CHANGES: Record<Form["change"], string> = {
  release: "Run a release",
  settings: "Keep the release, and change its settings",
  restart: "Restart the app",
  stop: "Stop the app",
  remove: "Remove the app",
};
const ON_FAILURE = [
  { value: "rollback", label: "Roll back" },
  { value: "halt", label: "Halt" },
];

export function NewRolloutPage() {
  const [parameters] = useAddress();
  const [typed, setTyped] = useState<Form>(() => ({
    ...BLANK,
    ...Object.fromEntries(
      ["app", "release", "to"].map((name) => [name, parameters.get(name) ?? ""]),
    ),
  }));
  const apps = api.useQuery("get", "/v1/apps", { params: { query: { limit: 1000 } } }).data ?? [];
  const groups = useGroupNames();
  // Not live: another person's upload must not change the release that is about to go out.
  const all =
    useReleases(typed.app, {
      enabled: Boolean(typed.app),
      refetchInterval: false,
      refetchOnWindowFocus: false,
    }).data ?? [];
  const releases = all
    .filter(({ withdrawn, retired_at }) => !withdrawn && !retired_at)
    .map(({ id, version, wasm_hash, vetted }) => ({
      value: id,
      label: `Version ${version} (${wasm_hash.slice(0, 12)})${vetted ? "" : ", not approved by an operator"}`,
    }));
  if (typed.release && !releases.some(({ value }) => value === typed.release))
    releases.unshift({
      value: typed.release,
      label: `Release ${typed.release.slice(0, 12)}, not approved for this app`,
    });
  const form = { ...typed, release: typed.release || (releases[0]?.value ?? "") };

  const set = (change: Partial<Form>) => setTyped({ ...typed, ...change });
  const text = (name: keyof Form) => ({
    value: String(form[name]),
    onChange: (event: ChangeEvent<{ value: string }>) => set({ [name]: event.currentTarget.value }),
  });
  const flag = (name: "approval" | "hasWindow") => ({
    checked: form[name],
    onChange: () => set({ [name]: !form[name] }),
  });
  const appNames = [...new Set([form.app, ...apps.map(({ name }) => name)])].filter(Boolean).sort();

  return (
    <Page title="New rollout" parent={["Rollouts", "/rollouts"]}>
      <div className="columns">
        <Stack>
          <Panel title="What">
            <Stack>
              <Pair>
                <NativeSelect
                  label="App"
                  data={[{ value: "", label: "Choose an app", disabled: true }, ...appNames]}
                  value={form.app}
                  onChange={(event) => set({ app: event.currentTarget.value, release: "" })}
                />
                <NativeSelect
                  label="Change"
                  data={Object.entries(CHANGES).map(([value, label]) => ({ value, label }))}
                  {...text("change")}
                />
              </Pair>
              {form.change === "release" && (
                <NativeSelect
                  label="Release"
                  data={releases}
                  disabled={!releases.length}
                  {...text("release")}
                />
              )}
              {takesSettings(form) && (
                <More title="Arguments, environment and secrets">
                  <Textarea
                    label="Arguments"
                    description="One a line. Empty leaves them as they are."
                    {...text("arguments")}
                  />
                  <Textarea
                    label="Environment"
                    description="One NAME=value a line"
                    {...text("environment")}
                  />
                  <Textarea
                    label="Versions of secrets"
                    description="One name=version a line. They then go out wave by wave."
                    {...text("secrets")}
                  />
                </More>
              )}
            </Stack>
          </Panel>
          <Panel title="Where">
            <Pair>
              <Autocomplete
                label="Boards"
                description="all, a group, or a board's name or id"
                placeholder="Choose the boards"
                data={["all", ...groups]}
                limit={8}
                value={form.to}
                onChange={(to) => set({ to })}
              />
              <Textarea
                label="Only with these labels"
                description="One key=value a line"
                rows={1}
                resize="vertical"
                {...text("labels")}
              />
            </Pair>
          </Panel>
          <Panel title="How">
            <Stack>
              <Pair>
                <TextInput
                  label="Waves"
                  description="The total after each, such as 1, 10%, 50%"
                  placeholder="All at once"
                  {...text("waves")}
                />
                <TextInput
                  label="Minutes to soak"
                  description="After each wave"
                  inputMode="decimal"
                  {...text("soakMinutes")}
                />
                <TextInput label="Most failures" {...AMOUNT} {...text("maxFailures")} />
                <NativeSelect
                  label="Beyond that"
                  description="What the rollout does"
                  data={ON_FAILURE}
                  {...text("onFailure")}
                />
              </Pair>
              <Checkbox label="An operator approves each further wave" {...flag("approval")} />
              <More title="Pace and maintenance window">
                <Pair>
                  <TextInput
                    label="Most boards a minute"
                    description="Empty for no limit"
                    inputMode="numeric"
                    {...text("rate")}
                  />
                  <TextInput
                    label="Minutes for a board"
                    description="After that it has failed"
                    inputMode="decimal"
                    {...text("timeoutMinutes")}
                  />
                  <TextInput
                    label="Most unreachable boards"
                    {...AMOUNT}
                    {...text("maxUnreachable")}
                  />
                </Pair>
                <Checkbox label="Only within a window" {...flag("hasWindow")} />
                {form.hasWindow && (
                  <>
                    <Checkbox.Group
                      label="Days"
                      value={form.days}
                      onChange={(days) => set({ days })}
                    >
                      <Group mt={4}>
                        {DAYS.map((day) => (
                          <Checkbox key={day} value={day} label={words(day)} />
                        ))}
                      </Group>
                    </Checkbox.Group>
                    <Group grow>
                      <TextInput label="From" type="time" {...text("start")} />
                      <TextInput label="Until" type="time" {...text("end")} />
                      <TextInput label="Time zone" {...text("zone")} />
                    </Group>
                  </>
                )}
              </More>
            </Stack>
          </Panel>
        </Stack>
        <div>
          <div className="sticky">
            <Preview form={form} />
          </div>
        </div>
      </div>
    </Page>
  );
}

function Pair({ children }: { children: ReactNode }) {
  return <SimpleGrid cols={{ base: 1, xs: 2 }}>{children}</SimpleGrid>;
}

function More({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Accordion variant="contained" transitionDuration={0}>
      <Accordion.Item value="more">
        <Accordion.Control fz="sm">{title}</Accordion.Control>
        <Accordion.Panel>
          <Stack>{children}</Stack>
        </Accordion.Panel>
      </Accordion.Item>
    </Accordion>
  );
}
