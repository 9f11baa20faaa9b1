import { readFileSync } from "node:fs";
import { defineConfig, type Plugin, type UserConfig } from "vite";

const FONTS = ["@fontsource-variable/inter", "@fontsource-variable/jetbrains-mono"];

/** Vite lists the licences of scripts only. */
const fontLicences = (fileName: string): Plugin => ({
  name: "font-licences",
  generateBundle: {
    order: "post",
    handler(_, bundle) {
      const list = bundle[fileName];
      if (list?.type !== "asset") this.error("the list of licences is missing");
      for (const font of FONTS)
        list.source += `\n## ${font}\n\n${readFileSync(`node_modules/${font}/LICENSE`)}`;
    },
  },
});

const BANNER = "/* @generated from web/ by `npm run build`. Licences: licences.md */";

// The bundles are committed, so their names are fixed and users need no Node.
const lab: UserConfig = {
  base: "./",
  plugins: [fontLicences("assets/licences.md")],
  worker: {
    format: "es",
    rolldownOptions: { output: { entryFileNames: "assets/worker.js", postBanner: BANNER } },
  },
  build: {
    outDir: "../crates/server/bundle",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    modulePreload: false,
    license: { fileName: "assets/licences.md" },
    rolldownOptions: {
      output: {
        entryFileNames: "assets/lab.js",
        chunkFileNames: "assets/[name].js",
        assetFileNames: "assets/[name][extname]",
        postBanner: BANNER,
      },
    },
  },
};

/** One script and one style sheet, with fonts and images inside them, to be pasted into a page. */
const report: UserConfig = {
  plugins: [fontLicences("licences.md")],
  build: {
    outDir: "../crates/report/bundle",
    emptyOutDir: true,
    license: { fileName: "licences.md" },
    lib: {
      entry: "src/report/main.tsx",
      name: "report",
      formats: ["iife"],
      fileName: () => "report.js",
      cssFileName: "report",
    },
    rolldownOptions: { output: { postBanner: BANNER } },
  },
};

export default defineConfig(({ mode }) => (mode === "report" ? report : lab));
