import { useQuery } from "@tanstack/react-query";

import { answer, http } from "@/api/client";
import type { ApprovedRelease } from "@/generated/api";

export const APP_NAME = {
  required: true,
  pattern: "[a-z0-9][a-z0-9_\\-]{0,62}",
  description: "Lower case, digits, - and _",
};

export function ofApp(app: string) {
  return { params: { path: { app } } };
}

/** All of an app's releases, newest first. */
export function useReleases(
  app: string,
  options?: { refetchInterval?: number | false; refetchOnWindowFocus?: boolean; enabled?: boolean },
) {
  return useQuery({
    queryKey: ["releases", app],
    async queryFn() {
      const all: ApprovedRelease[] = [];
      for (;;) {
        const query = { after: all.at(-1)?.id, limit: 1000 };
        const page = await answer(
          http.GET("/v1/apps/{app}/releases", { params: { path: { app }, query } }),
        );
        all.push(...page);
        if (page.length < query.limit) return all.reverse();
      }
    },
    ...options,
  });
}

export function ReleaseName({ app, release }: { app: string; release: string }) {
  const version = useReleases(app).data?.find(({ id }) => id === release)?.version;
  return version ? (
    <span className="nowrap">Version {version}</span>
  ) : (
    <span className="mono">{release.slice(0, 12)}</span>
  );
}
