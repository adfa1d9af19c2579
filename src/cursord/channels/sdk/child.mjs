// The Node end of the SDK channel. It passes the daemon's calls to Cursor's SDK, and decides nothing.
// child.py starts it, and describes the messages.
import fs from "node:fs";
import { createRequire } from "node:module";
import { Socket } from "node:net";
import { createInterface } from "node:readline";

/**
 * @import * as Sdk from "@cursor/sdk"
 * @typedef {{ fd: number, sdkDir: string, http1: boolean, heartbeatMs: number }} Settings
 * @typedef {{ id: number, method: string, params: any }} Line
 * @typedef {{
 *   agent: Sdk.LocalAgentDocument | null,
 *   blobIds: string[],
 *   options: Sdk.AgentOptions & { agentId: string },
 *   files: Record<string, string>,
 *   tools: Record<string, Omit<Sdk.SDKCustomTool, "execute">>,
 *   message: Sdk.SDKUserMessage | null,
 * }} RunParams
 */

/** @type {Settings} */
const settings = JSON.parse(process.argv[2] ?? "");
const daemon = new Socket({ fd: settings.fd });
daemon.on("close", () => process.exit(0));

// Node's own report of an uncaught error would quote a whole minified file.
process.on("uncaughtException", (error) => {
  console.error(`\nfatal: ${String(error).split("\n")[0]}`);
  process.exit(1);
});
// The SDK's background work, such as a transcript that it may not write, is no reason to end every turn.
process.on("unhandledRejection", () => {});

/** Node's permissions are most of the fence. This is the rest. */
function completeFence() {
  if (!process.permission) throw new Error("this Node has no permission model to fence it in");

  // The SDK looks for files in every folder above its own, and a refusal there would fail the turn. It is also kept
  // from finding its shell parser, a native addon that it has no use for here.
  const exists = fs.existsSync;
  fs.existsSync = (path) =>
    process.permission.has("fs.read", String(path)) && !String(path).includes("/vendor/tree-sitter") && exists(path);

  // A fetch that Cursor asks for is a bare GET. Each of the SDK's own is a POST, or carries the key.
  const unfencedFetch = globalThis.fetch;
  globalThis.fetch = async (input, init) => {
    const request = new Request(input, init);
    if (request.method === "GET" && !request.headers.has("authorization")) {
      throw new Error("Fetching is not available here. Use one of the tools that you were given.");
    }
    return unfencedFetch(request);
  };
}
completeFence();

/** @type {typeof Sdk} */
const { Agent, Cursor, tempFs } = createRequire(`${settings.sdkDir}/`)("@cursor/sdk");
if (settings.http1) Cursor.configure({ local: { useHttp1ForAgent: true } });

/** One call from the daemon, from its first line until its result. */
class Call {
  cancelled = new AbortController();
  /** @type {PromiseWithResolvers<Sdk.Run>} */
  run = Promise.withResolvers();
  /** @type {Map<number, PromiseWithResolvers<any>>} */
  #questions = new Map();
  #asked = 0;

  /** @param {number} id */
  constructor(id) {
    this.id = id;
  }

  /** @type {(event: string, data?: unknown, question?: number) => void} */
  emit(event, data, question) {
    // Half of a surrogate pair has no place in UTF-8.
    const line = JSON.stringify({ id: this.id, event, data, question }, (_, value) =>
      typeof value === "string" ? value.toWellFormed() : value,
    );
    daemon.write(`${line}\n`);
  }

  /** @type {(event: string, data: unknown) => Promise<any>} */
  async ask(event, data) {
    this.cancelled.signal.throwIfAborted();
    const answer = Promise.withResolvers();
    this.#questions.set(++this.#asked, answer);
    this.emit(event, data, this.#asked);
    return answer.promise;
  }

  /** @param {{ question: number, value: unknown }} params */
  answer({ question, value }) {
    this.#questions.get(question)?.resolve(value);
    this.#questions.delete(question);
  }

  /** @param {{ id: string, text: string }} params */
  async steer({ id, text }) {
    const outcome = await (await this.run.promise).steer?.(text);
    if (outcome === "complete_delivered") this.emit("steered", id);
  }

  async cancel() {
    this.cancelled.abort();
    // The run stops first, or the model would be told that its tools had failed, and would carry on.
    const stopped = this.run.promise.then((run) => run.cancel());
    await Promise.race([stopped, new Promise((resolve) => setTimeout(resolve, settings.heartbeatMs))]).catch(() => {});
    for (const question of this.#questions.values()) question.reject(this.cancelled.signal.reason);
  }
}

/**
 * A store for one run of one agent. What must outlive the run goes to the daemon.
 * @type {(call: Call, agent: Sdk.LocalAgentDocument | null, blobIds: string[]) => Sdk.LocalAgentStore}
 */
function storeFor(call, agent, blobIds) {
  /** The SDK reads every blob again at each step. One that is stored but unread is null. */
  const blobs = new Map(blobIds.map((id) => [id, /** @type {Promise<string> | null} */ (null)]));
  /** @type {Map<string, Sdk.LocalAgentRunDocument>} */
  const runs = new Map();
  const nothing = { delete: async () => {}, list: async () => ({ items: [] }) };

  /** @type {Sdk.LocalAgentStoreAgents["create"]} */
  const putAgent = async (input) => {
    agent = input.agent;
    call.emit("agent", agent);
    return agent;
  };
  /** @type {Sdk.LocalAgentStoreRuns["create"]} */
  const putRun = async ({ run }) => {
    runs.set(run.runId, run);
    return run;
  };
  /** @type {Sdk.LocalAgentStoreCheckpoints["create"]} */
  const putBlob = async ({ blobId, data }) => {
    blobs.set(blobId, null);
    call.emit("putBlob", { blobId, data: Buffer.from(data).toString("base64") });
  };
  /** @type {Sdk.LocalAgentStoreCheckpoints["get"]} */
  const getBlob = async ({ blobId }) => {
    if (!blobs.has(blobId)) return null;
    const data = blobs.get(blobId) ?? call.ask("getBlob", { blobId });
    blobs.set(blobId, data);
    return Buffer.from(await data, "base64");
  };

  return {
    agents: { ...nothing, get: async () => agent, create: putAgent, update: putAgent },
    runs: {
      ...nothing,
      get: async ({ runId }) => runs.get(runId) ?? null,
      list: async () => ({ items: [...runs.values()] }),
      create: putRun,
      update: putRun,
    },
    checkpoints: { ...nothing, get: getBlob, create: putBlob, update: putBlob },
    runEvents: { ...nothing, append: () => Promise.reject(new Error("Run events are not kept.")) },
    persistRunEvents: false,
  };
}

/** The SDK drops its tokens and connections with its last agent, so one stays open. @type {Sdk.SDKAgent | undefined} */
let lastAgent;

/** @type {(params: RunParams, call: Call) => Promise<Sdk.RunResult>} */
async function run({ agent: saved, blobIds, options, files, tools, message }, call) {
  /** @type {Record<string, Sdk.SDKCustomTool>} */
  const customTools = Object.create(null);
  for (const [name, tool] of Object.entries(tools)) {
    customTools[name] = { ...tool, execute: (args, { toolCallId }) => call.ask("tool", { name, args, toolCallId }) };
  }
  // The SDK finds only the agents of its working folder, which moves with the state folder.
  const store = storeFor(call, saved && { ...saved, cwd: process.cwd() }, blobIds);
  const local = { ...options.local, customTools, store, fs: tempFs(files) };
  const complete = { ...options, local };
  const agent = await (saved ? Agent.resume(saved.agentId, complete) : Agent.create(complete));
  try {
    call.cancelled.signal.throwIfAborted();
    /** @type {Sdk.SendOptions} */
    const sending = { mode: options.mode ?? "agent", onDelta: ({ update }) => call.emit("update", update) };
    const started = await (message ? agent.send(message, sending) : agent.summarize());
    call.run.resolve(started);
    const result = await started.wait();
    lastAgent?.close();
    lastAgent = agent;
    return result;
  } catch (error) {
    agent.close();
    throw error;
  }
}

/** @type {Record<string, (params: any, call: Call) => Promise<unknown>>} */
const methods = {
  run,
  me: (params) => Cursor.me(params),
  models: (params) => Cursor.models.list(params),
  login: (params, call) =>
    Cursor.auth.login({
      ...params,
      store: null,
      openBrowser: false,
      onLoginUrl: (url) => call.emit("url", url),
      signal: call.cancelled.signal,
    }),
};

/** @type {Map<number, Call>} */
const calls = new Map();

/** @param {Line} line */
async function serve({ id, method, params }) {
  if (method === "answer" || method === "steer" || method === "cancel") return calls.get(id)?.[method](params);
  const call = new Call(id);
  calls.set(id, call);
  try {
    call.emit("result", await methods[method]?.(params, call));
  } catch (error) {
    const { name, message, code, status, isRetryable } = /** @type {Sdk.CursorSdkError} */ (error);
    call.emit("error", { name, message, code: code?.toString(), status, isRetryable });
  } finally {
    calls.delete(id);
  }
}

createInterface({ input: daemon }).on("line", (line) => serve(JSON.parse(line)));
daemon.write("\n");
setInterval(() => daemon.write("\n"), settings.heartbeatMs);
