// The Node end of the SDK channel. It passes the daemon's calls to Cursor's SDK, and leaves decisions to the daemon.
// child.py starts it, and describes the messages.
import fs from "node:fs";
import { createRequire } from "node:module";
import { Socket } from "node:net";
import { createInterface } from "node:readline";
import { setFlagsFromString } from "node:v8";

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

// Every turn leaves a copy of its conversation as garbage, and V8 would let the heap grow fourfold before collecting it.
setFlagsFromString("--heap-growing-percent=25");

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

/**
 * The model list that each key was last sent. The SDK asks for it before every run, which would cost a round trip.
 * The daemon decides when a list is old, and then calls `models`.
 * @type {Map<string | null, unknown>}
 */
const modelLists = new Map();

function keepModelLists() {
  const uncachedFetch = globalThis.fetch;
  globalThis.fetch = async (input, init) => {
    const request = new Request(input, init);
    if (!request.url.endsWith("/v1/models")) return uncachedFetch(request);
    const key = request.headers.get("authorization");
    if (modelLists.has(key)) return Response.json(modelLists.get(key));
    const response = await uncachedFetch(request);
    const isList = response.ok && response.headers.get("content-type")?.includes("json"); // A portal's page is not.
    if (isList) modelLists.set(key, await response.clone().json());
    return response;
  };
}
keepModelLists();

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
    if (!daemon.writableCorked) {
      daemon.cork(); // The events of one read from Cursor go in one write, and so in one commit.
      setImmediate(() => daemon.uncork());
    }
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
  /** The SDK reads every blob again at each step. One that only the daemon has is null. */
  const blobs = new Map(blobIds.map((id) => [id, /** @type {Buffer | null} */ (null)]));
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
    if (!data.length && blobs.has(blobId)) return; // Cursor can name a stored blob again without its data.
    const copy = Buffer.from(data);
    blobs.set(blobId, copy);
    call.emit("putBlob", { blobId, data: copy.toString("base64") });
  };
  /** The daemon sends the blobs that follow too, so reads take turns. @param {string} blobId */
  const read = async (blobId) => {
    if (blobs.get(blobId) !== null) return;
    for (const [id, data] of Object.entries(await call.ask("getBlobs", { blobId }))) {
      blobs.set(id, blobs.get(id) ?? Buffer.from(data, "base64"));
    }
  };
  let lastRead = Promise.resolve();
  /** @type {Sdk.LocalAgentStoreCheckpoints["get"]} */
  const getBlob = async ({ blobId }) => {
    if (blobs.get(blobId) === null) {
      lastRead = lastRead.then(() => read(blobId));
      await lastRead;
    }
    return blobs.get(blobId) ?? null;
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
    if (result.error) modelLists.clear(); // Only the list's refusal shows clearly that a key has been revoked.
    lastAgent?.close();
    lastAgent = agent;
    return result;
  } catch (error) {
    modelLists.clear();
    agent.close();
    throw error;
  }
}

/** @type {Record<string, (params: any, call: Call) => Promise<unknown>>} */
const methods = {
  run,
  me: (params) => Cursor.me(params),
  models: (params) => {
    modelLists.clear();
    return Cursor.models.list(params);
  },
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
