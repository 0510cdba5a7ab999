import { Code, Text } from "@mantine/core";
import { BadgeCheck, Check, CircuitBoard, Cpu, Package, Rocket } from "lucide-react";

import { api } from "@/api/client";
import { plural } from "@/parts/format";
import { Panel, To } from "@/parts/Page";
import { RoundIcon } from "@/parts/Tag";

export function FirstSteps({ pending }: { pending: number }) {
  const firmware = api.useQuery("get", "/v1/firmware").data;
  const apps = api.useQuery("get", "/v1/apps", { params: { query: { limit: 1 } } }).data;
  const steps = [
    {
      icon: Cpu,
      done: firmware?.length,
      title: "Accept your firmware",
      text: (
        <>
          Add the measurements of your signed build under <To href="/firmware">Firmware</To>.
        </>
      ),
    },
    {
      icon: CircuitBoard,
      done: pending,
      title: "Start a board",
      text: (
        <>
          It calls the verifier by itself. For an emulated one, run{" "}
          <Code>watz dev up --boards 1</Code>.
        </>
      ),
    },
    {
      icon: BadgeCheck,
      title: "Endorse it",
      text: (
        <>
          Check its fingerprint, or import the factory's list, under{" "}
          <To href="/endorsement">Endorsement</To>.{" "}
          {pending > 0 && `Waiting now: ${plural(pending, "board")}.`}
        </>
      ),
    },
    {
      icon: Package,
      done: apps?.length,
      title: "Upload an app and its secret",
      text: (
        <>
          Build a module with <Code>watz build</Code>, and upload it under{" "}
          <To href="/apps">Apps</To>.
        </>
      ),
    },
    {
      icon: Rocket,
      title: "Roll it out",
      text: (
        <>
          Choose boards and waves under <To href="/rollouts">Rollouts</To>. Each board proves what
          it runs before it gets the secret.
        </>
      ),
    },
  ];
  return (
    <Panel title="First steps" about="No board is endorsed yet.">
      <ol className="chain">
        {steps.map(({ icon, done, title, text }) => (
          <li key={title} data-tone={done ? "good" : "plain"}>
            <RoundIcon tone={done ? "good" : "info"} icon={done ? Check : icon} />
            <div>
              <Text fw={600}>
                {title}
                {done ? <span className="dim"> (done)</span> : null}
              </Text>
              <Text c="dimmed">{text}</Text>
            </div>
          </li>
        ))}
      </ol>
    </Panel>
  );
}
