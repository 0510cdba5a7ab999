import { Button, Skeleton, Stack, Text } from "@mantine/core";
import { CircleAlert, Inbox, Lock, SearchX, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

import { ApiError } from "@/api/client";

import { messageOf } from "./format";
import { Notice, RoundIcon, type Tone } from "./Tag";

interface EmptyProps {
  title: string;
  icon?: LucideIcon;
  tone?: Tone;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ title, icon = Inbox, tone = "plain", action, children }: EmptyProps) {
  return (
    <Stack align="center" gap={6} px="md" py={40} ta="center">
      <RoundIcon tone={tone} icon={icon} />
      <Text fw={600}>{title}</Text>
      {children && (
        <Text c="dimmed" maw={460} mb={6}>
          {children}
        </Text>
      )}
      {action}
    </Stack>
  );
}

export function Loading({ rows = 4 }: { rows?: number }) {
  return (
    <Stack p="lg" role="status" aria-label="Loading" aria-busy>
      {Array.from({ length: rows }, (_, row) => (
        <Skeleton key={row} height={16} width={`${100 - ((row * 17) % 40)}%`} />
      ))}
    </Stack>
  );
}

export interface Asked<T> {
  data: T | undefined;
  error: unknown;
  refetch: () => unknown;
}

/** While the connection is lost, what was loaded stays, under the frame's banner. */
export function Loaded<T>({
  query,
  children,
}: {
  query: Asked<T>;
  children: (data: T) => ReactNode;
}) {
  const { data, error } = query;
  const status = error instanceof ApiError ? error.status : undefined;
  if (status === 404)
    return (
      <Empty title="Not found" icon={SearchX}>
        {messageOf(error)}
      </Empty>
    );
  if (status === 403)
    return (
      <Empty title="Not for your role" icon={Lock}>
        {messageOf(error)}
      </Empty>
    );
  if (data !== undefined) {
    const isStale = Boolean(error && status);
    return (
      <>
        {isStale && (
          <Notice tone="warn" title="This may be out of date">
            {messageOf(error)}
          </Notice>
        )}
        {children(data)}
      </>
    );
  }
  if (!error) return <Loading />;
  const retry = (
    <Button variant="default" onClick={() => query.refetch()}>
      Try again
    </Button>
  );
  return (
    <Empty title="This could not be loaded" icon={CircleAlert} tone="bad" action={retry}>
      {messageOf(error)}
    </Empty>
  );
}
