// Sends each prompt through pi-ai's Cursor provider as one chat, and prints a line of JSON for each turn.
import { streamCursor } from "@oh-my-pi/pi-ai/providers/cursor";

const [baseUrl, apiKey, ...prompts] = process.argv.slice(2);
if (!/^https?:\/\/127\.0\.0\.1:\d+$/.test(baseUrl)) throw new Error("the base URL must be on loopback");

const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const model = {
  id: "default", name: "Auto", api: "cursor-agent", provider: "cursor", baseUrl,
  reasoning: false, input: ["text"], cost, contextWindow: 200000, maxTokens: 32000,
};
const number = { type: "number" };
const add = { name: "add", description: "Adds", parameters: { type: "object", properties: { a: number, b: number } } };
const context = { systemPrompt: ["Answer in French."], messages: [], tools: [add] };

async function mcp(call) {
  const content = [{ type: "text", text: String(call.args.a + call.args.b) }];
  return { role: "toolResult", toolCallId: call.toolCallId, toolName: "add", content, isError: false, timestamp: Date.now() };
}

for (const content of prompts) {
  context.messages.push({ role: "user", content, timestamp: Date.now() });
  const turn = { text: "" };
  for await (const event of streamCursor(model, context, { apiKey, conversationId: "witness", execHandlers: { mcp } })) {
    if (event.type === "text_delta") turn.text += event.delta;
    if (event.type === "done") context.messages.push(event.message);
    if (event.type === "error") turn.error = event.error.errorMessage;
  }
  console.log(JSON.stringify(turn));
}
process.exit(0);
