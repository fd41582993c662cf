// Lists and calls every tool of both MCP servers, with the official client.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

async function callAll(transport, script) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  const uncalled = new Set((await client.listTools()).tools.map((tool) => tool.name));
  const listed = [...uncalled];
  await script(async (name, input, want) => {
    const result = await client.callTool({ name, arguments: input });
    assert.ok(!result.isError && listed.includes(name), `${name}: ${JSON.stringify(result)}`);
    assert.match(result.content[0].text, want, name);
    uncalled.delete(name);
    return result.structuredContent;
  });
  assert.deepEqual([...uncalled], []);
  await client.close();
  console.log(listed.join(" "));
}

await callAll(new StdioClientTransport({ command: "lacuna", args: ["mcp"] }), async (call) => {
  assert.equal((await call("check_session", {}, /All tests pass/)).status, "incomplete");
  assert.equal((await call("list_gaps", {}, /missed-by-opus/)).total, 1);
  await call("carry_forward", {}, /opus in Claude Code/);
  await call("handoff_prompt", {}, /All tests pass/);
});

const headers = { Authorization: `Bearer ${process.env.LACUNA_TOKEN}` };
const url = new URL("/v1/mcp", process.env.LACUNA_URL);
await callAll(new StreamableHTTPClientTransport(url, { requestInit: { headers } }), async (call) => {
  const record = JSON.stringify({ declared: { capabilities: ["build", "sign"] }, stages: [{ name: "build" }] });
  assert.equal((await call("check_run", { run_id: "r1", record }, /sign/)).status, "incomplete");
  await call("list_runs", {}, /r1/);
  await call("list_gaps", { run_id: "r1" }, /sign/);
  await call("carry_forward", {}, /run "r1"/);
  await call("handoff_prompt", {}, /sign/);
  const [gap] = (await call("claim_gaps", { run_id: "r1" }, /lease_id/)).gaps;
  await call("report_result", { gap_id: gap.id, attempt: gap.attempt, stages: [{ name: "sign" }] }, /r1/);
  assert.equal((await call("check_run", { run_id: "r1" }, /resolved/)).status, "complete");
});
