// pi-ai's Cursor provider as a host would use it. Each line of input is a turn; with a prompt argument, there is one.
// It prints the first text at once and the rest at the end, so that it pays for no relaying.
import { streamCursor } from "@oh-my-pi/pi-ai/providers/cursor";

const [baseUrl, onlyPrompt] = process.argv.slice(2);
if (!/^https?:\/\/127\.0\.0\.1:\d+$/.test(baseUrl)) throw new Error("the base URL must be on loopback");

const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const model = {
  id: "default", name: "Auto", api: "cursor-agent", provider: "cursor", baseUrl,
  reasoning: false, input: ["text"], cost, contextWindow: 200000, maxTokens: 32000,
};
const note = { name: "note", description: "Takes a note", parameters: { type: "object", properties: { text: { type: "string" } } } };
const chats = new Map();
const print = (line) => console.log(JSON.stringify(line));

async function turn({ session, prompt, park }) {
  async function mcp({ toolCallId }) {
    if (park) await new Promise(() => print({ parked: true }));
    const content = [{ type: "text", text: "ok" }];
    return { role: "toolResult", toolCallId, toolName: "note", content, isError: false, timestamp: Date.now() };
  }
  if (!chats.has(session)) chats.set(session, { systemPrompt: ["Be brief."], messages: [], tools: [note] });
  const context = chats.get(session);
  context.messages.push({ role: "user", content: prompt, timestamp: Date.now() });
  const options = { apiKey: "benchmark", conversationId: `${process.pid}-${session}`, execHandlers: { mcp } };
  let rest;
  for await (const event of streamCursor(model, context, options)) {
    if (event.type === "text_delta" && rest !== undefined) rest += event.delta;
    else if (event.type === "text_delta") (rest = ""), print({ text: event.delta });
    else if (event.type === "done") context.messages.push(event.message);
    else if (event.type === "error") print({ error: event.error.errorMessage });
  }
  print({ text: rest, done: true });
}

if (onlyPrompt) await turn({ session: "only", prompt: onlyPrompt });
else for await (const line of console) if (line) turn(JSON.parse(line));
process.exit(0);
