import { useSearchParams } from "wouter";

export type Change = Record<string, string | string[] | null>;

/** The address's query, and a way to change part of it. An empty value removes a parameter. */
export function useAddress() {
  const [parameters, setParameters] = useSearchParams();
  function change(values: Change) {
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(values)) {
      next.delete(name);
      for (const one of [value].flat()) if (one) next.append(name, one);
    }
    setParameters(next, { replace: true });
  }
  return [parameters, change] as const;
}
