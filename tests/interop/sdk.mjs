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
for (const { steer, cancel, ...message } of job.turns) {
  let interrupted;
  const onDelta = ({ update }) => {
    if (update.type !== "text-delta") return;
    if (steer) interrupted ??= started.then((run) => run.steer(steer));
    if (cancel) interrupted ??= started.then((run) => run.cancel());
  };
  const started = agent.send(message, { onDelta });
  const { status, result, error } = await (await started).wait();
  await interrupted;
  report({ status, result, error });
}
process.exit(0);
