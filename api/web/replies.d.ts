// The parts of the service's replies that the page reads. docs/openapi.json describes them in full.

export interface RankedTags {
  tags: RankedTag[];
  as_of: string;
  skipped: string[];
}

export interface RankedTag {
  tag: string;
  score: number;
  sources: string[];
  reasons: { text: string }[];
  usage?: { uses: number; accounts: number };
  history?: { hours: number[]; days: { uses: number }[] };
}

export interface Topic {
  share: number;
  terms: string[];
}

export interface Profile {
  user: string;
  known: boolean;
  community: number | null;
  topics: Topic[];
  demographic: { handle: string | null; location: string | null; age: number | null };
  social: { following: number; followers: number; responses: number };
  behavioural: { posts: number; reposts: number; tags: string[] };
  homophilic: { neighbours: { user: string }[] };
}

export interface Community {
  id: number;
  size: number;
  topics: Topic[];
  tags: string[];
}

export interface Graph {
  periods: string[];
  users: number;
  nodes: { user: string; periods: (number | null)[] }[];
  layers: { period: number; layer: string; edges: Edge[] }[];
  flows: { period: number; from: number | null; to: number | null; users: number }[];
}

export interface Edge {
  source: number;
  target: number;
}

export interface Status {
  version: string;
  simulated: boolean;
  clock: "wall" | "events";
  now: string | null;
  engine: { posts: number; events_since_rebuild: number; newest_post: string | null; model: Model | null };
  generator: {
    state: "off" | "loading" | "downloading" | "ready" | "failed";
    model: string | null;
    queued: number;
    error: string | null;
  };
  rebuilding: boolean;
  rebuild_error: string | null;
  jetstream_connected: boolean | null;
}

export interface Model {
  built_for: string;
  users: number;
  communities: number;
  discover: Ranker;
  suggest: Ranker;
  forecast: Ranker;
}

export interface Ranker {
  trained: boolean;
  held_out: number;
  held_out_recall: number | null;
}
