// Cursor's SDK as a host would use it, with its default settings. It reads and prints as pi_ai.mjs does.
import { createInterface } from "node:readline";
import { Agent } from "@cursor/sdk";

const [onlyPrompt] = process.argv.slice(2);
if (!/^https?:\/\/127\.0\.0\.1:\d+$/.test(process.env.CURSOR_BACKEND_URL)) throw new Error("the backend must be on loopback");

const inputSchema = { type: "object", properties: { text: { type: "string" } } };
const note = { description: "Takes a note", inputSchema, execute: () => "ok" };
const agents = new Map();
const print = (line) => console.log(JSON.stringify(line));

async function turn({ session, prompt }) {
  const options = { model: { id: "default" }, local: { cwd: process.cwd(), customTools: { note } } };
  if (!agents.has(session)) agents.set(session, await Agent.create(options));
  let rest;
  function onDelta({ update }) {
    if (update.type === "text-delta" && rest !== undefined) rest += update.text;
    else if (update.type === "text-delta") (rest = ""), print({ text: update.text });
  }
  const { error } = await (await agents.get(session).send(prompt, { onDelta })).wait();
  print(error ? { error } : { text: rest, done: true });
}

if (onlyPrompt) await turn({ session: "only", prompt: onlyPrompt });
else for await (const line of createInterface({ input: process.stdin })) await turn(JSON.parse(line));
process.exit(0);
