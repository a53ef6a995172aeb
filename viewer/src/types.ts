/** The parts of the HTTP API's replies that the viewer uses. `/api/docs` describes them in full. */

export interface Quoted {
  url: string;
  locator: string;
  quote: string;
  span?: [number, number];
  link?: string;
}

export interface Entity {
  id: string;
  name: string;
  type: string;
  aliases: string[];
  context: string;
  evidence: Quoted[];
}

export interface Statement {
  id: string;
  subject: string;
  subject_name: string;
  predicate: string;
  display?: string;
  object?: string;
  object_name?: string;
  dangling?: boolean;
  method: string;
  conflict: boolean;
  pinned: boolean;
  evidence: Quoted[];
}

export interface Details {
  entity: Entity;
  facts: Statement[];
  relations: Statement[];
  incoming: Statement[];
}

export interface GraphNode {
  id: string;
  label: string;
  type: string;
  quotes: number;
  degree: number;
  detail: string;
}

export type GraphKind = "entity" | "page";

export interface Subgraph {
  nodes: GraphNode[];
  edges: { source: string; target: string; label: string }[];
  types: Record<string, number>;
  at: string[][];
}

export interface StoredPage {
  url: string;
  title: string;
  about: string | null;
  blocks: { locator: string; text: string; kind: string; label: string }[];
}

export interface Neighbor {
  url: string;
  title: string;
  direction: string;
  type: string;
  reason: string;
}

export interface Hit {
  url: string;
  locator: string;
  heading: string;
  via: { from_url: string; through: string } | null;
}

export interface Answer {
  answer: string;
  abstained: boolean;
  reason: string;
  sentences: { text: string; citations: number[]; unsupported: boolean; reason: string }[];
  citations: (Quoted & { n: number })[];
  closest: Hit[];
}

export type AskEvent =
  | { event: "seeds" | "hop" | "evidence"; hits: Hit[] }
  | { event: "answer_delta"; text: string }
  | { event: "answer"; answer: Answer };

export interface Estimate {
  model: string;
  planned_sections: number;
  cached_sections: number;
  calls: number;
  input_tokens: number;
  usd: number | null;
}

export interface Summary {
  site: string;
  pages: number;
  links: number;
  entities: number;
  facts: number;
  relations: number;
  verdict: string;
  reason: string;
  notes: string[];
  skipped: Record<string, number>;
}

export interface Visit {
  url: string;
  outcome: string;
  detail: string;
  depth: number;
  found_by: string;
}

export type BuildEvent =
  | { event: "job" | "end"; job: string; state: string; notice: string; summary: Summary | null; error: string | null }
  | { event: "visited"; visit: Visit; known: number; via: string }
  | { event: "stage"; name: string; done: number; total: number }
  | { event: "section"; done: number; total: number }
  | { event: "notice"; text: string }
  | { event: "estimate"; estimate: Estimate }
  | { event: "started" | "finished" };

export interface SiteInfo {
  name: string;
  source: string;
  summary: Summary | null;
}

export interface Config {
  may_write: boolean;
  providers: string[];
  formats: string[];
}

export interface Change {
  kind: string;
  change: string;
  subject: string;
  predicate: string;
  before: (Quoted & { display: string }) | null;
  after: (Quoted & { display: string }) | null;
}

export interface Conflict {
  record: Statement;
  displaced_by: Statement | null;
}

export interface Review {
  near_names: { first: string; first_id: string; second: string; second_id: string; type: string }[];
  rejected: (Quoted & { reason: string; statement: string })[];
  decisions: { action: string; name: string; other_name?: string; predicate?: string; value?: string }[];
}

export const SCENE_NAMES = ["planets", "neural", "city"] as const;
export type SceneName = (typeof SCENE_NAMES)[number];

export interface Scene {
  site: string;
  total_pages: number;
  total_links: number;
  urls: string[];
  titles: string[];
  floors: number[];
  link_counts: number[];
  chapter_of: number[];
  chapters: string[];
  links: number[];
  derived: Record<string, number[]>;
  layouts: Record<SceneName, { pages: number[]; chapters: number[] }>;
}
