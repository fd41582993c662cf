// The gate's loop in TypeScript, with types generated from the OpenAPI document.
// With `lacuna serve` running and LACUNA_TOKEN set: npm ci && npm run check && npm start
import { readFile } from "node:fs/promises";
import createClient from "openapi-fetch";
import type { components, paths } from "./lacuna.js";

type Schemas = components["schemas"];
type Handler = (gap: Schemas["Dispatch"]) => Promise<Schemas["Stage"]>;

const lacuna = createClient<paths>({
  baseUrl: process.env.LACUNA_URL || "http://127.0.0.1:8080",
  headers: { Authorization: `Bearer ${process.env.LACUNA_TOKEN}` },
});

async function answer<T>(call: Promise<{ data?: T; error?: Schemas["Problem"]; response: Response }>): Promise<T> {
  const { data, error, response } = await call;
  if (data === undefined) throw new Error(error?.detail ?? `HTTP ${response.status}`);
  return data;
}

/** Posts a record, gives each gap to handle, and throws unless the run completes. */
async function gate(record: Schemas["Record"], handle: Handler): Promise<Schemas["Run"]> {
  const { id } = await answer(lacuna.POST("/v1/runs", { params: { query: { route: "claim" } }, body: record }));
  for (;;) {
    const run = await answer(lacuna.GET("/v1/runs/{id}", { params: { path: { id }, query: { wait: "30s" } } }));
    if (run.status === "complete") return run;
    if (run.status !== "incomplete" && run.status !== "reviewing") throw new Error(`run ${id} is ${run.status}: ${run.reason}`);

    // Work that can outlast the lease, 5 minutes by default, must also call /v1/gaps/{id}/renew.
    const { gaps } = await answer(lacuna.POST("/v1/gaps/claim", { body: { run_id: id, limit: 1, wait: "5s" } }));
    for (const gap of gaps) {
      const result = await handle(gap).then(
        (stage) => ({ stages: [stage] }),
        (error: unknown) => ({ error: String(error) }),
      );
      const body = { ...result, attempt: gap.attempt };
      await answer(lacuna.POST("/v1/gaps/{id}/result", { params: { path: { id: gap.id } }, body }));
    }
  }
}

const sources = ["package.json", "tsconfig.json"];

async function audit(paths: string[]): Promise<Schemas["Stage"]> {
  for (const path of paths) {
    if (!sources.includes(path)) throw new Error(`${path} is not one of this pipeline's files`);
    const keys = Object.keys(JSON.parse(await readFile(new URL(path, import.meta.url), "utf8")));
    console.log(`${path}: ${keys.join(", ")}`);
  }
  return { name: "audit", key: paths.join(), read: paths };
}

// The pipeline declares two files and reads one.
const record = { pipeline: "typescript-example", declared: { sources }, stages: [await audit(["package.json"])] };
const run = await gate(record, async ({ action, expects }) => {
  console.log(`> ${action}`);
  if (expects.kind !== "read") throw new Error(`no worker for ${expects.kind}`);
  return audit(expects.targets ?? []);
});
console.log(`${run.status}: ${run.resolved.length} resolved`);
