import { signal, useSignal } from "@preact/signals";
import { asSource, build, cancelBuild } from "../api";
import { counted, messageOf } from "../shared";
import type { BuildEvent, Estimate } from "../types";
import { chosenModel, ModelPanel, maxUsd } from "./ModelPanel";
import { attempt, mayWrite, openSite, reload, site, sites, summary } from "./state";

export const source = signal("");

interface Progress {
  job: string;
  stage: string;
  done: number;
  total: number;
  note: string;
}

const STAGES: Record<string, string> = {
  extract: "Extracting",
  link: "Linking",
  resolve: "Resolving",
  relate: "Relating",
  embed: "Embedding",
};

function advanced(now: Progress, event: BuildEvent): Progress {
  switch (event.event) {
    case "job":
      return { ...now, job: event.job, ...(event.state === "waiting" && { stage: "Waiting", note: event.notice }) };
    case "started":
      return { ...now, stage: "Reading", done: 0, total: 0, note: "" };
    case "visited":
      return { ...now, done: now.done + 1, total: Math.max(event.known, now.done + 1), note: event.visit.url };
    case "stage":
      return { ...now, stage: STAGES[event.name] ?? event.name, done: event.done, total: event.total, note: "" };
    case "section":
      return { ...now, stage: "The model reads", done: event.done, total: event.total };
    case "notice":
      return { ...now, note: event.text };
    default:
      return now;
  }
}

export function BuildPanel() {
  const progress = useSignal<Progress | null>(null);
  const estimate = useSignal<Estimate | null>(null);
  const failure = useSignal("");
  const current = sites.value.find((each) => each.name === site.value && each.source === source.value);

  async function run(onlyEstimate: boolean) {
    const model = chosenModel();
    const spending = model && { ...model, estimate: onlyEstimate, max_usd: maxUsd.value.trim() || undefined };
    progress.value = { job: "", stage: "Reading", done: 0, total: 0, note: "" };
    failure.value = "";
    estimate.value = null;
    try {
      const built = await build({ source: current?.name ?? asSource(source.value), ...spending }, (event) => {
        progress.value = advanced(progress.value as Progress, event);
        if (event.event === "estimate") estimate.value = event.estimate;
      });
      await reload();
      if (built) openSite(built.site);
      source.value = sites.value.find((each) => each.name === built?.site)?.source ?? source.value;
    } catch (error) {
      failure.value = messageOf(error);
    }
    progress.value = null;
  }

  const now = progress.value;
  const isOff = now !== null || !mayWrite.value || !source.value.trim();
  return (
    <form
      class="card"
      onSubmit={(event) => {
        event.preventDefault();
        run(false);
      }}
    >
      <h3>Source</h3>
      <div class="row">
        <input
          class="wide"
          aria-label="Address or folder"
          placeholder="docs.example.com or a folder"
          value={source}
          onInput={(event) => (source.value = event.currentTarget.value)}
        />
        <button type="submit" class={current ? "" : "primary"} disabled={isOff}>
          {current ? "Refresh" : "Build"}
        </button>
      </div>
      <ModelPanel />
      {chosenModel() && (
        <button type="button" disabled={isOff} onClick={() => run(true)}>
          Estimate the cost first
        </button>
      )}
      {estimate.value && <p class="quiet">{worded(estimate.value)}</p>}
      {now && (
        <div class="stack" role="status">
          <div class="row">
            <span class="wide">
              {now.stage} {now.total > 0 && `${now.done.toLocaleString("en")} of ${now.total.toLocaleString("en")}`}
            </span>
            <button type="button" disabled={!now.job} onClick={() => attempt(() => cancelBuild(now.job))}>
              Cancel
            </button>
          </div>
          <progress max={now.total || 1} value={now.done} />
          <p class="quiet one-line">{now.note}</p>
        </div>
      )}
      {failure.value && (
        <p class="error" role="alert">
          {failure.value}
        </p>
      )}
      {current &&
        !now &&
        summary.value?.notes.map((note) => (
          <p key={note} class="quiet">
            {note}
          </p>
        ))}
    </form>
  );
}

function worded({ model, planned_sections, cached_sections, calls, input_tokens, usd }: Estimate): string {
  const work = `${counted(planned_sections, "section")} in ${counted(calls, "call")}`;
  const price = usd === null ? "No price is known." : `About $${usd.toFixed(usd < 1 ? 3 : 2)}.`;
  return `${model} would read ${work}: ${counted(input_tokens, "token")}. ${price} ${cached_sections} are read already.`;
}
