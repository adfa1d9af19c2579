// Drives Cursor's SDK. The job is the first argument, as JSON, and each outcome is a line of JSON on stdout, after `> `.
import { Agent, Cursor } from "@cursor/sdk";

const job = JSON.parse(process.argv[2]);
const report = (outcome) => console.log(`> ${JSON.stringify(outcome)}`);
process.on("uncaughtException", (error) => {
  console.error(String(error), error.cause ?? ""); // Node's own report would quote a whole minified file.
  process.exit(1);
});

if (job.login) {
  const openBrowser = async (url) => void (await fetch(url));
  const { apiKey, email } = await Cursor.auth.login({ store: null, openBrowser });
  report({ email, me: await Cursor.me({ apiKey }), models: await Cursor.models.list({ apiKey }) });
  process.exit(0);
}

if (job.configure) Cursor.configure(job.configure);
const local = { cwd: process.cwd(), ...job.local };
const agent = await Agent.create({ model: { id: "default" }, ...job.options, local });
for (const { steer, ...message } of job.turns) {
  let steered;
  const onDelta = ({ update }) => {
    if (steer && update.type === "text-delta") steered ??= started.then((run) => run.steer(steer));
  };
  const started = agent.send(message, { onDelta });
  const { status, result, error } = await (await started).wait();
  report({ status, result, error, steered: await steered });
}
process.exit(0);
