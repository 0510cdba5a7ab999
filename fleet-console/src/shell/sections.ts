import {
  BadgeCheck,
  CircuitBoard,
  Cpu,
  KeyRound,
  LayoutDashboard,
  Package,
  Rocket,
  ScrollText,
  ShieldCheck,
  Users,
  Webhook,
  type LucideIcon,
} from "lucide-react";
import type { ComponentType } from "react";

import type { Role } from "@/api/me";
import { AppsPage } from "@/pages/apps/AppsPage";
import { AttestationsPage } from "@/pages/attestations/AttestationsPage";
import { AuditPage } from "@/pages/audit/AuditPage";
import { DevicesPage } from "@/pages/devices/DevicesPage";
import { EndorsementPage } from "@/pages/endorsement/EndorsementPage";
import { FirmwarePage } from "@/pages/firmware/FirmwarePage";
import { OverviewPage } from "@/pages/overview/OverviewPage";
import { RolloutsPage } from "@/pages/rollouts/RolloutsPage";
import { TokensPage } from "@/pages/tokens/TokensPage";
import { UsersPage } from "@/pages/users/UsersPage";
import { WebhooksPage } from "@/pages/webhooks/WebhooksPage";

interface Entry {
  title: string;
  href: string;
  icon: LucideIcon;
  page: ComponentType;
  needs: Role;
}

function entry(
  title: string,
  href: string,
  icon: LucideIcon,
  page: ComponentType,
  needs: Role = "viewer",
): Entry {
  return { title, href, icon, page, needs };
}

export const SECTIONS = {
  Fleet: [
    entry("Overview", "/", LayoutDashboard, OverviewPage),
    entry("Devices", "/devices", CircuitBoard, DevicesPage),
    entry("Apps", "/apps", Package, AppsPage),
    entry("Rollouts", "/rollouts", Rocket, RolloutsPage),
  ],
  Trust: [
    entry("Endorsement", "/endorsement", BadgeCheck, EndorsementPage),
    entry("Attestations", "/attestations", ShieldCheck, AttestationsPage),
    entry("Firmware", "/firmware", Cpu, FirmwarePage),
  ],
  Administration: [
    entry("Audit log", "/audit", ScrollText, AuditPage, "operator"),
    entry("Users", "/users", Users, UsersPage, "admin"),
    entry("Tokens", "/tokens", KeyRound, TokensPage, "admin"),
    entry("Webhooks", "/webhooks", Webhook, WebhooksPage, "admin"),
  ],
};
