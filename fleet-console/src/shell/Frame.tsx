import {
  ActionIcon,
  AppShell,
  Box,
  Burger,
  Group,
  Text,
  useComputedColorScheme,
  useMantineColorScheme,
} from "@mantine/core";
import { useDidUpdate, useDisclosure, useMediaQuery } from "@mantine/hooks";
import { Moon, Sun } from "lucide-react";
import { useRef, type ReactNode } from "react";
import { Link, useLocation } from "wouter";

import { useLink } from "@/api/link";
import { useCan } from "@/api/me";
import { useFleetCount } from "@/parts/boards";
import { useDialog } from "@/parts/dialogs";
import { number } from "@/parts/format";
import { Notice, Tag } from "@/parts/Tag";

import { AccountMenu } from "./AccountMenu";
import { CrashGuard } from "./CrashGuard";
import logo from "./logo.svg";
import { SECTIONS } from "./sections";

export function Frame({ children }: { children: ReactNode }) {
  const [isOpen, menu] = useDisclosure();
  const isNarrow = useMediaQuery("(max-width: 47.99em)");
  const [path] = useLocation();
  const { lost } = useLink();
  const showDialog = useDialog();
  const content = useRef<HTMLDivElement>(null);
  useDidUpdate(() => {
    showDialog(null);
    content.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [path]);
  return (
    <AppShell
      header={{ height: 56 }}
      navbar={{ width: 224, breakpoint: "sm", collapsed: { mobile: !isOpen } }}
      padding={{ base: "sm", sm: "xl" }}
      transitionDuration={0}
    >
      <AppShell.Header px="md">
        <a className="skip" href="#content">
          Skip to the content
        </a>
        <Group h="100%" gap="xs" wrap="nowrap">
          <Burger
            opened={isOpen}
            onClick={menu.toggle}
            hiddenFrom="sm"
            size="sm"
            aria-label="Menu"
            aria-expanded={isOpen}
          />
          <img src={logo} alt="" width={28} height={28} />
          <Text fw={700} size="md" lts="0.04em">
            WATZ
          </Text>
          <Text c="dimmed" visibleFrom="sm">
            Fleet console
          </Text>
          <Text ml="auto" size="xs" c="dimmed" className="nowrap">
            <span className="dot" data-tone={lost ? "bad" : "good"} />{" "}
            {lost ? "Reconnecting" : "Live"}
          </Text>
          <ThemeSwitch />
          <AccountMenu />
        </Group>
      </AppShell.Header>
      <AppShell.Navbar
        px="sm"
        className="scroller-y"
        inert={isNarrow && !isOpen}
        aria-label="Pages"
      >
        <Navigation path={path} onChosen={menu.close} />
      </AppShell.Navbar>
      <AppShell.Main>
        <div className="content" id="content" tabIndex={-1} ref={content}>
          {lost && (
            <Box mb="md" pos="sticky" top={64} className="over">
              <Notice tone="bad" title="The connection to the verifier is lost">
                What you see may be out of date. The console keeps trying.
              </Notice>
            </Box>
          )}
          <CrashGuard key={path}>{children}</CrashGuard>
        </div>
      </AppShell.Main>
    </AppShell>
  );
}

function Navigation({ path, onChosen }: { path: string; onChosen: () => void }) {
  const can = useCan();
  const pending = useFleetCount().data?.statuses.pending;
  return Object.entries(SECTIONS).map(([heading, all]) => {
    const entries = all.filter(({ needs }) => can(needs));
    return (
      entries.length > 0 && (
        <div key={heading}>
          <div className="nav-heading">{heading}</div>
          {entries.map(({ title, href, icon: Icon }) => (
            <Link
              key={href}
              href={href}
              className="nav-link"
              aria-current={path === href || path.startsWith(`${href}/`) ? "page" : undefined}
              onClick={onChosen}
            >
              <Icon /> {title}
              {href === "/endorsement" && !!pending && <Tag tone="info">{number(pending)}</Tag>}
            </Link>
          ))}
        </div>
      )
    );
  });
}

function ThemeSwitch() {
  const { setColorScheme } = useMantineColorScheme();
  const other = useComputedColorScheme() === "dark" ? "light" : "dark";
  return (
    <ActionIcon
      variant="default"
      size={32}
      aria-label={`Use the ${other} theme`}
      onClick={() => setColorScheme(other)}
    >
      {other === "dark" ? <Moon /> : <Sun />}
    </ActionIcon>
  );
}
