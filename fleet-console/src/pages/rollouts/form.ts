import type { Plan, Request, Window } from "@/generated/api";
import { parsePairs } from "@/parts/pairs";

export const AMOUNT = {
  required: true,
  withAsterisk: false,
  pattern: "[0-9]+%?",
  description: "Boards, or a percentage",
};
export const DAYS: Window["days"] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/** The fields as they are typed. */
export const BLANK = {
  app: "",
  change: "release" as "release" | "settings" | "restart" | "stop" | "remove",
  release: "",
  to: "",
  labels: "",
  arguments: "",
  environment: "",
  secrets: "",
  waves: "",
  soakMinutes: "0",
  approval: false,
  maxFailures: "0",
  onFailure: "rollback" as Plan["on_failure"],
  rate: "",
  maxUnreachable: "10%",
  timeoutMinutes: "15",
  hasWindow: false,
  days: DAYS as string[],
  start: "22:00",
  end: "05:00",
  zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
};
export type Form = typeof BLANK;

export function takesSettings({ change }: Form) {
  return change === "release" || change === "settings";
}

function numberOf(text: string, what: string) {
  if (!/^\d+(\.\d+)?$/.test(text.trim())) throw new Error(`${what} must be a number.`);
  return Number(text);
}

/** Throws if a field cannot be read. The verifier checks the rest. */
export function requestOf(form: Form): Request {
  const { change, start, end, zone } = form;
  const settings = takesSettings(form) ? form : BLANK;
  const versions = Object.entries(parsePairs(settings.secrets));
  return {
    app: form.app,
    to: form.to,
    labels: parsePairs(form.labels),
    action: change === "release" || change === "settings" ? "run" : change,
    release: change === "release" ? form.release : null,
    arguments: settings.arguments ? settings.arguments.replace(/\n$/, "").split("\n") : null,
    environment: parsePairs(settings.environment),
    secrets: Object.fromEntries(
      versions.map(([name, version]) => [name, numberOf(version, "A secret's version")]),
    ),
    plan: {
      waves: form.waves.split(/[\s,]+/).filter(Boolean),
      soak: Math.round(60 * numberOf(form.soakMinutes, "The time to soak")),
      rate: form.rate ? numberOf(form.rate, "The rate") : null,
      approval: form.approval,
      window: form.hasWindow ? { days: form.days as Window["days"], start, end, zone } : null,
      max_failures: form.maxFailures,
      max_unreachable: form.maxUnreachable,
      on_failure: form.onFailure,
      timeout: Math.round(60 * numberOf(form.timeoutMinutes, "The time for a board")),
    },
  };
}
