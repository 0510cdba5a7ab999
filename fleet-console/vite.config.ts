import { defineConfig } from "vite";

export default defineConfig({
  base: "/console/",
  resolve: { alias: { "@": "/src" } },
  build: {
    assetsInlineLimit: 0, // the content security policy allows no data: URL
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    rollupOptions: {
      onwarn(warning, warn) {
        // Libraries mark modules with "use client", which means nothing in a browser.
        if (!["MODULE_LEVEL_DIRECTIVE", "SOURCEMAP_ERROR"].includes(warning.code ?? ""))
          warn(warning);
      },
    },
  },
});
