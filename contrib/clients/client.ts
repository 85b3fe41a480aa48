// Sends two posts and asks for tags for a draft.
//   TAGWEAVE_URL=http://127.0.0.1:8080 TAGWEAVE_API_KEY=... npm start

interface RankedTags {
  tags: { tag: string; score: number; reasons: { text: string }[] }[];
}

interface EventsReply {
  rejected: { line: number; code: string; message: string }[];
}

async function call<Reply>(path: string, body?: unknown): Promise<Reply> {
  const reply = await fetch(`${process.env.TAGWEAVE_URL}${path}`, {
    headers: { Authorization: `Bearer ${process.env.TAGWEAVE_API_KEY}`, "Content-Type": "application/json" },
    signal: AbortSignal.timeout(10_000),
    ...(body === undefined ? {} : { method: "POST", body: JSON.stringify(body) }),
  });
  if (!reply.ok) {
    const { error } = (await reply.json()) as { error: { message: string } };
    throw new Error(error.message);
  }
  return (await reply.json()) as Reply;
}

const time = new Date().toISOString();
const { rejected } = await call<EventsReply>("/v1/events", [
  { id: "typescript-1", user: "ada", time, text: "Saturn through a small telescope #Astronomy" },
  { id: "typescript-2", user: "bo", time, text: "Clear skies, so the telescope is out #Astronomy" },
]);
// A bad event does not fail the request, so look at what was rejected.
if (rejected.length > 0) throw new Error(JSON.stringify(rejected));

const user = "cy";
const suggested = await call<RankedTags>("/v1/suggestions", { user, text: "Which telescope should I buy?" });
const recommended = await call<RankedTags>(`/v1/users/${encodeURIComponent(user)}/recommendations?limit=5`);
for (const { tags } of [suggested, recommended]) console.log(tags.map(({ tag }) => tag));
