import { createContext, useContext } from "react";

import type { Me, TokenRequest } from "@/generated/api";

export type Role = TokenRequest["role"];
export const ROLES: Role[] = ["viewer", "developer", "operator", "admin"];

export const MeContext = createContext<Me>({ name: "", role: "viewer", apps: [] });

export function useMe() {
  return useContext(MeContext);
}

/** This only hides what would be refused. The verifier decides. */
export function useCan() {
  const { role, apps } = useMe();
  return (least: Role, app?: string) =>
    ROLES.indexOf(role as Role) >= ROLES.indexOf(least) &&
    (app === undefined || role !== "developer" || apps.includes(app));
}
