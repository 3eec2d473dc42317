// Polls /state once a second. Whatever users wrote enters the page as text nodes, never as markup.
"use strict";

const METRICS = ["f1", "uas", "bds", "bas", "jds"];
const byId = (id) => document.getElementById(id);
const count = (value) => Math.round(value).toLocaleString("en");
const rate = (value) => (value && value < 10 ? value.toFixed(1) : count(value));

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const cell = (kind, ...children) => html("td", { class: kind }, ...children);
const small = (text) => html("small", {}, text);

function duration(seconds) {
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

function showRows(id, rows, whenEmpty) {
  const empty = html("tr", {}, html("td", { class: "empty", colspan: 9 }, whenEmpty));
  // Rows are replaced only when they change, so that a run's id or an error can be selected.
  const body = byId(id), wanted = rows.length ? rows : [empty];
  wanted.forEach((row, place) => {
    const old = body.children[place];
    if (!old) body.append(row);
    else if (!old.isEqualNode(row)) old.replaceWith(row);
  });
  while (body.children.length > wanted.length) body.lastChild.remove();
}

function stageCard(name, stage, latest) {
  const now = latest?.[name] ?? { sentences: 0, candidates: 0 };
  const facts = [
    ["done", "Sentences done", count(stage.sentences)],
    ["candidates", "Candidates a second", count(now.candidates)],
    ["workers", "Workers busy", `${stage.busy} of ${stage.workers}`],
    ["queued", "Batches waiting", count(stage.queued) + (stage.queued ? ` (oldest ${duration(stage.oldest_seconds)})` : "")],
    ["retries", "Retries and failures", `${count(stage.retries)} and ${count(stage.failures)}`],
  ];
  return html("section", { class: name, id: name },
    html("h2", {}, name),
    html("div", { class: "rate" }, html("b", {}, rate(now.sentences)), " sentences a second"),
    html("dl", {}, ...facts.flatMap(([key, title, value]) => [html("dt", {}, title), html("dd", { class: key }, value)])));
}

function showChart(stages, points, now) {
  const [left, right, top, bottom] = [60, 1085, 30, 195];
  const span = points.length && now - points[0].time > 60 ? 300 : 60;
  const highest = Math.max(4, ...points.flatMap((point) => stages.map((stage) => point[stage]?.sentences ?? 0)));
  const magnitude = 10 ** Math.floor(Math.log10(highest / 4));
  const step = magnitude * [1, 2, 5, 10].find((factor) => 4 * factor * magnitude >= highest);
  const x = (time) => right - ((now - time) / span) * (right - left);
  const y = (value) => bottom - (value / (4 * step)) * (bottom - top);
  const parts = [];
  for (let line = 0; line <= 4; line++) {
    parts.push(svg("line", { x1: left, x2: right, y1: y(line * step), y2: y(line * step) }),
      svg("text", { x: left - 8, y: y(line * step) + 4, "text-anchor": "end" }, count(line * step)));
  }
  for (let ago = 0; ago <= span; ago += span === 60 ? 15 : 60) {
    parts.push(svg("text", { x: x(now - ago), y: bottom + 18, "text-anchor": "middle" }, ago ? `${duration(ago)} ago` : "now"));
  }
  const shown = points.filter((point) => now - point.time <= span);
  stages.forEach((stage, place) => {
    const key = left + 150 * place;
    parts.push(
      svg("polyline", { class: stage, points: shown.map((p) => `${x(p.time)},${y(p[stage]?.sentences ?? 0)}`).join(" ") }),
      svg("polyline", { class: stage, points: `${key},10 ${key + 34},10` }),
      svg("text", { class: `key ${stage}`, x: key + 42, y: 14 }, stage));
  });
  byId("chart").replaceChildren(...parts);
}

function metricCell(results, metric) {
  const ours = results.metrics?.[metric], theirs = results.first_best?.[metric];
  if (ours == null || theirs == null) return cell("number", "–");
  const gain = `${ours < theirs ? "−" : "+"}${Math.abs(ours - theirs).toFixed(2)}`;
  return cell("number", ours.toFixed(2), small(gain));
}

function runRow(run) {
  const done = Object.values(run.progress).at(-1);
  return html("tr", {},
    cell("text", html("span", { class: "name" }, run.name), small(`${run.id} · ${run.scorer}`)),
    cell(run.state, run.state),
    cell("", html("progress", { value: done, max: run.sentences || 1 }), small(`${count(done)} of ${count(run.sentences)} sentences`)),
    cell("number", run.seconds_left == null ? "–" : duration(run.seconds_left)),
    ...METRICS.map((metric) => metricCell(run.results, metric)));
}

function failureRows(run) {
  const row = (where, cause) => html("tr", {}, cell("text", run.name, small(run.id)), cell("", where), cell("text", cause));
  const rows = run.failures.slice(0, 10).map((f) => row(`sentence ${f.sentence}, ${f.stage}`, f.cause));
  if (run.failed > rows.length) rows.push(row(`${count(run.failed - rows.length)} more sentences`, "see tds status"));
  return run.error ? [row("whole run", run.error), ...rows] : rows;
}

function show(state) {
  document.body.classList.toggle("down", Boolean(state.error));
  if (state.redis) byId("redis").textContent = state.redis;
  if (state.error) {
    byId("advice").textContent = state.redis ? `Redis is down: ${state.error}` : state.error;
    return;
  }
  byId("advice").textContent = state.advice;
  const stages = Object.keys(state.stages);
  byId("stages").replaceChildren(...stages.map((name) => stageCard(name, state.stages[name], state.rates.at(-1))));
  showChart(stages, state.rates, state.time);
  const total = Object.values(state.states).reduce((a, b) => a + b);
  byId("run-count").textContent = (total > state.runs.length ? `${state.runs.length} of ${count(total)}; ` : "") +
    "metrics so far, with the gain over the first-best below";
  showRows("runs", state.runs.map(runRow), "No runs. Start one with tds submit.");
  showRows("workers", state.workers.map((worker) =>
    html("tr", {}, cell(worker.stage, worker.stage), cell("text", worker.name), cell("", worker.busy ? "busy" : "idle"))),
  "No workers. Start some with tds up or tds worker.");
  showRows("failures", state.runs.flatMap(failureRows), "None.");
}

async function refresh() {
  const state = await fetch("state", { signal: AbortSignal.timeout(30000) })
    .then((response) => response.json())
    .catch(() => ({ error: "The monitor is not answering. These figures are old." }));
  setTimeout(refresh, 1000);
  show(state);
}
refresh();
