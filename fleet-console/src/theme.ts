import { createTheme, type CSSVariablesResolver } from "@mantine/core";

export const theme = createTheme({
  fontFamily: "'Inter Variable', system-ui, sans-serif",
  primaryColor: "indigo",
  primaryShade: 8,
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  headings: {
    fontWeight: "600",
    sizes: { h1: { fontSize: "1.5rem" }, h2: { fontSize: "1rem" }, h3: { fontSize: "0.875rem" } },
  },
  colors: {
    // prettier-ignore
    dark: ["#e4e7ee", "#c3c9d6", "#9ba4b6", "#737d91", "#363e4f", "#2a3140", "#202634", "#171c27", "#10141c", "#0b0e14"],
  },
  components: {
    Text: { defaultProps: { size: "sm" } },
    Checkbox: { defaultProps: { radius: "sm" } },
    Anchor: { defaultProps: { inherit: true } },
    Select: { defaultProps: { clearButtonProps: { "aria-label": "Clear" } } },
  },
});

/** The library's own shades of these have too little contrast for WCAG AA. */
export const colours: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--mantine-color-text": "#1a2030",
    "--mantine-color-dimmed": "#5b6475",
    "--mantine-color-placeholder": "#6b7384",
    "--mantine-color-error": "#b42318",
    "--mantine-color-red-filled": "#c92a2a",
  },
  dark: {
    "--mantine-color-anchor": "#9db2ff",
    "--mantine-color-placeholder": "#9099ab",
    "--mantine-color-error": "#ff9a91",
    "--mantine-color-red-filled": "#c92a2a",
  },
});
