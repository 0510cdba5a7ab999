import { Anchor, Group, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { Fragment, type ReactNode } from "react";
import { Link } from "wouter";

interface PageProps {
  title: string;
  about?: ReactNode;
  parent?: [title: string, href: string];
  tags?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, about, parent, tags, actions, children }: PageProps) {
  useDocumentTitle(`${title} · WATZ`);
  return (
    <Stack>
      <Group justify="space-between" align="flex-end" mb={4}>
        <Stack gap={2} miw={0}>
          {parent && (
            <div>
              <To href={parent[1]}>{parent[0]}</To> <span className="dim">/</span>
            </div>
          )}
          <Group gap="xs">
            <Title className="anywhere" mr={4}>
              {title}
            </Title>
            {tags}
          </Group>
          {about && (
            <Text c="dimmed" component="div">
              {about}
            </Text>
          )}
        </Stack>
        <Group gap="xs">{actions}</Group>
      </Group>
      {children}
    </Stack>
  );
}

interface PanelProps {
  title?: string;
  about?: ReactNode;
  actions?: ReactNode;
  /** For a table or a list, which reaches the edges. */
  flush?: boolean;
  children: ReactNode;
}

export function Panel({ title, about, actions, flush, children }: PanelProps) {
  return (
    <section className="panel" aria-label={title}>
      {title && (
        <div className="panel-head">
          <div>
            <Title order={2}>{title}</Title>
            {about && <Text c="dimmed">{about}</Text>}
          </div>
          {actions && <Group gap="xs">{actions}</Group>}
        </div>
      )}
      {flush ? children : <div className="panel-body">{children}</div>}
    </section>
  );
}

export function Tile(props: { label: string; value: ReactNode; note: ReactNode; href?: string }) {
  const content = (
    <>
      <Text fw={500} c="dimmed">
        {props.label}
      </Text>
      <div className="tile-value">{props.value}</div>
      <Text size="xs" c="dimmed">
        {props.note}
      </Text>
    </>
  );
  return props.href ? (
    <Link href={props.href} className="panel tile">
      {content}
    </Link>
  ) : (
    <div className="panel tile">{content}</div>
  );
}

export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          value !== undefined && (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd>{value ?? <None />}</dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}

export function To({ href, children }: { href: string; children: ReactNode }) {
  return (
    <Anchor component={Link} href={href} fw={500}>
      {children}
    </Anchor>
  );
}

export function None() {
  return <span className="dim">–</span>;
}
