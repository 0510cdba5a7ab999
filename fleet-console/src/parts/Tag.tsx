import { CircleAlert, CircleCheck, Info, TriangleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

export type Tone = "good" | "warn" | "bad" | "info" | "odd" | "plain";

export function Tag(props: {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  children: ReactNode;
}) {
  return (
    <span className="tag" data-tone={props.tone ?? "plain"} title={props.title}>
      {props.icon && <props.icon />}
      <span>{props.children}</span>
    </span>
  );
}

export function RoundIcon({ tone, icon: Icon }: { tone: Tone; icon: LucideIcon }) {
  return (
    <span className="badge-icon" data-tone={tone}>
      <Icon />
    </span>
  );
}

const ICONS = {
  good: CircleCheck,
  warn: TriangleAlert,
  bad: CircleAlert,
  info: Info,
  odd: TriangleAlert,
  plain: Info,
};

export function Notice({
  tone,
  title,
  children,
}: {
  tone: Tone;
  title?: string;
  children?: ReactNode;
}) {
  const Icon = ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === "bad" ? "alert" : "note"}>
      <Icon />
      <div>
        {title && <b>{title}</b>}
        <div>{children}</div>
      </div>
    </div>
  );
}
