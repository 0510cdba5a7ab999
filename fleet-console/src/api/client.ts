import { MutationCache, QueryClient } from "@tanstack/react-query";
import createFetchClient from "openapi-fetch";
import createQueryHooks from "openapi-react-query";

import type { BadRow, paths, Problem } from "@/generated/api";

import { link } from "./link";

/** Every failed call throws this, whether the verifier, a proxy or the network failed it. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly detail: string,
    readonly rows: BadRow[] = [],
  ) {
    super(detail);
  }
}

const UNREACHABLE = "The verifier cannot be reached.";

/** The header is the guard against forged requests: another origin cannot add it. */
export const http = createFetchClient<paths>({ headers: { "Watz-Console": "1" } });

http.use({
  async onResponse({ response, schemaPath }) {
    const { status } = response;
    const isProblem = response.headers.get("Content-Type") === "application/problem+json";
    link.set({ lost: !response.ok && !isProblem });
    if (response.ok) return;
    if (!isProblem) throw new ApiError(0, UNREACHABLE);
    if (status === 401 && schemaPath !== "/v1/session") link.set({ signedOut: true });
    const problem = (await response.json()) as Problem;
    throw new ApiError(status, problem.detail, problem.rows ?? []);
  },
  onError({ request }) {
    if (request.signal.aborted) return;
    link.set({ lost: true });
    return new ApiError(0, UNREACHABLE);
  },
});

export const api = createQueryHooks(http);

/** For figures that cost the verifier more, or that change slowly. */
export const SLOWLY = { refetchInterval: 10_000 };

export const queries: QueryClient = new QueryClient({
  defaultOptions: {
    // Asking again needs no state in a replica, and a hidden tab does not ask.
    queries: { refetchInterval: 3000, retry: false, networkMode: "always" },
    mutations: { networkMode: "always", gcTime: 0 },
  },
  mutationCache: new MutationCache({ onSettled: () => void queries.invalidateQueries() }),
});

/** The body of a call that has one. A failure has thrown already. */
export async function answer<T>(call: Promise<{ data?: T }>): Promise<T> {
  return (await call).data as T;
}

/** Options that send a file's bytes as they are. */
export function upload(file: Blob, type: string) {
  return { body: "", bodySerializer: () => file, headers: { "Content-Type": type } };
}
