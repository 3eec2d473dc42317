// Polls /state once a second. Whatever users wrote enters the page as text nodes, never as markup.
"use strict";

const METRICS = ["f1", "uas", "bds", "bas", "jds"];
const JOBS = { parser: "proposes trees", converter: "makes each a TDS", scorer: "picks the best", evaluator: "writes the result" };
const STATES = { open: "takes more input", incomplete: "some sentences failed" };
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

// What stands in backticks is a command, and the page's own word for the causes leads to them.
const worded = (text) => text.split(/`([^`]+)`/).flatMap((part, place) => (place % 2 ? html("code", {}, part)
  : part.split(/(?<=the causes are under )(Failures)/).map((own, at) => (at % 2 ? html("a", { href: "#causes" }, own) : own))));

function duration(seconds) {
  if (seconds < 180) return `${Math.round(seconds)} s`;
  if (seconds > 172800) return `${Math.round(seconds / 86400)} days`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

// Nodes change in place, and only where they differ, so that a selection survives.
function update(old, wanted) {
  if (old.nodeName !== wanted.nodeName) return old.replaceWith(wanted);
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== wanted.data) old.data = wanted.data;
    return;
  }
  for (const { name, value } of wanted.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const children = [...wanted.childNodes];
  children.forEach((child, place) => (old.childNodes[place] ? update(old.childNodes[place], child) : old.append(child)));
  while (old.childNodes.length > children.length) old.lastChild.remove();
}

function showKeyed(parent, wanted) {
  const known = new Map([...parent.children].map((node) => [node.dataset.key, node]));
  const nodes = wanted.map((node) => {
    const old = known.get(node.dataset.key);
    known.delete(node.dataset.key);
    if (old) update(old, node);
    return old ?? node;
  });
  for (const node of known.values()) node.remove();
  // A node that is moved loses its selection, so the others move around it.
  const selected = Math.max(0, nodes.findIndex((node) => node.contains(getSelection().anchorNode)));
  if (nodes.length && !nodes[selected].parentNode) parent.prepend(nodes[selected]);
  for (let at = selected - 1; at >= 0; at--) if (nodes[at].nextSibling !== nodes[at + 1]) nodes[at + 1].before(nodes[at]);
  for (let at = selected + 1; at < nodes.length; at++) if (nodes[at].previousSibling !== nodes[at - 1]) nodes[at - 1].after(nodes[at]);
}

function showRows(id, rows, whenEmpty) {
  const titles = [...byId(id).parentNode.querySelectorAll("th")].map((title) => title.textContent);
  for (const row of rows) [...row.children].forEach((each, place) => (each.dataset.title = titles[place]));
  const empty = html("tr", { "data-key": "" }, html("td", { class: "empty", colspan: titles.length }, whenEmpty));
  showKeyed(byId(id), rows.length ? rows : [empty]);
}

function stageCard(name, stage, latest) {
  const now = latest?.[name] ?? { sentences: 0, candidates: 0 };
  const facts = [
    ["done", "Sentences done", count(stage.sentences)],
    ["candidates", "Trees a second", count(now.candidates)],
    ["workers", "Workers busy", `${stage.busy} of ${stage.workers}`],
    ["queued", "Batches waiting", count(stage.queued) + (stage.queued ? ` (oldest ${duration(stage.oldest_seconds)})` : "")],
    ["retries", "Batches tried again", count(stage.retries)],
    ["failures", "Failures", count(stage.failures)],
  ];
  return html("section", { class: name, id: name, "data-key": name },
    html("h2", {}, name, " ", small(JOBS[name])),
    html("div", { class: "rate" }, html("b", {}, rate(now.sentences)), " sentences a second"),
    html("dl", {}, ...facts.flatMap(([key, title, value]) => [html("dt", {}, title), html("dd", { class: key }, value)])));
}

function showChart(stages, points, now) {
  const width = byId("chart").clientWidth, keyRows = width < 520 ? 2 : 1;
  const [left, right, top, bottom] = [50, width - 16, 12 + 18 * keyRows, 195];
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
  for (let ago = 0; ago <= span; ago += span / (width < 520 ? 2 : span === 60 ? 4 : 5)) {
    parts.push(svg("text", { x: x(now - ago), y: bottom + 18, "text-anchor": "middle" }, !ago ? "now" : span > 60 ? `${ago / 60} min ago` : `${ago} s ago`));
  }
  const shown = points.filter((point) => now - point.time <= span);
  stages.forEach((stage, place) => {
    const across = 4 / keyRows, keyX = left + 115 * (place % across), keyY = 10 + 18 * Math.floor(place / across);
    for (const stretch of new Set(shown.map((point) => point.stretch))) {
      const own = shown.filter((point) => point.stretch === stretch);
      parts.push(svg("polyline", { class: `line ${stage}`, points: own.map((p) => `${x(p.time)},${y(p[stage]?.sentences ?? 0)}`).join(" ") }));
    }
    parts.push(
      svg("polyline", { class: stage, points: `${keyX},${keyY} ${keyX + 28},${keyY}` }),
      svg("text", { class: `key ${stage}`, x: keyX + 34, y: keyY + 4 }, stage));
  });
  byId("chart").replaceChildren(...parts);
}

function metricCell(results, metric) {
  const ours = results.metrics?.[metric], theirs = results.first_best?.[metric];
  if (ours == null || theirs == null) return cell("number none", "–");
  const gain = `${ours < theirs ? "−" : "+"}${Math.abs(ours - theirs).toFixed(2)}`;
  return cell("number", ours.toFixed(2), small(gain));
}

function runRow(run, now) {
  const done = Object.values(run.progress).at(-1);
  const left = run.seconds_left == null ? "–" : (run.sealed ? "" : "at least ") + duration(run.seconds_left);
  return html("tr", { "data-key": run.id },
    cell("text wide", html("span", { class: "name" }, run.name), html("small", {}, html("span", { class: "id" }, run.id), ` · ${run.scorer}`),
      ...[run.error ?? run.failures[0]?.cause ?? []].flat().map((cause) => html("small", { class: "reason" }, cause)),
      ...run.waiting.map((why) => html("small", { class: why.includes("is open for more input") ? "note" : "reason" }, ...worded(why)))),
    cell(run.state, run.state, STATES[run.state] ? small(STATES[run.state]) : ""),
    cell("number", duration(now - run.created)),
    cell("number left", left),
    cell("number", `${count(run.cpu_seconds)} s`),
    cell("wide", html("progress", { value: done, max: run.sentences || 1 }), small(`${count(done)} of ${count(run.sentences)} sentences`),
      run.failed ? html("small", { class: "reason" }, `${count(run.failed)} failed`) : ""),
    ...METRICS.map((metric) => metricCell(run.results, metric)));
}

function failureRows(run) {
  const row = (where, cause) =>
    html("tr", { "data-key": run.id + where }, cell("text wide", run.name, small(run.id)), cell("wide", where), cell("text wide", cause));
  const rows = run.failures.slice(0, 10).map((f) => row(`sentence ${f.sentence}, ${f.stage}`, f.cause));
  if (run.failed > rows.length) rows.push(row(`${count(run.failed - rows.length)} more sentences`, "see tds status"));
  return run.error ? [row("whole run", run.error), ...rows] : rows;
}

function workerRow(worker, isPaused) {
  return html("tr", { "data-key": worker.name },
    cell(worker.stage, worker.stages.join(", ")),
    cell("", worker.busy ? `${worker.stages.length > 1 ? worker.stage : "busy"} for ${duration(worker.held)}` : isPaused ? "paused" : "idle"),
    cell("text wide", worker.name, small([`release ${worker.release}`, ...worker.abilities].join(" · "))));
}

let shownRuns = 50, heard = null, trouble = "";

function showAdvice(level, text) {
  byId("advice").className = level;
  update(byId("advice"), html("p", {}, ...worded(text)));
}

// The figures' age goes by this clock, so it shows even while a request hangs.
function showAge() {
  const age = heard && (performance.now() - heard) / 1000, stale = Boolean(trouble) || age > 3.5;
  document.body.classList.toggle("down", stale);
  byId("age").textContent = stale && heard ? `The figures below are ${duration(age)} old.` : "";
  if (stale) showAdvice("trouble", trouble || "The monitor is not answering.");
}

function show(state) {
  if (state.redis && byId("redis").textContent !== state.redis) byId("redis").textContent = state.redis;
  trouble = state.error ?? "";
  if (trouble) return;
  heard = performance.now();
  showAdvice(state.level, state.advice);
  byId("dismiss").hidden = !state.news;
  byId("dismiss").onclick = () => {
    localStorage.read = state.news;
    byId("advice").focus();
  };
  const stages = Object.keys(state.stages);
  showKeyed(byId("stages"), stages.map((name) => stageCard(name, state.stages[name], state.rates.at(-1))));
  showChart(stages, state.rates, state.time);
  const total = Object.values(state.states).reduce((a, b) => a + b);
  byId("more").hidden = total <= state.runs.length;
  byId("more").textContent = `Show more (${state.runs.length} of ${count(total)})`;
  showRows("runs", state.runs.map((run) => runRow(run, state.time)), "No runs. Start one with tds submit.");
  showRows("workers", state.workers.map((worker) => workerRow(worker, state.paused)), "No workers. Start some with tds up or tds worker.");
  const described = [...state.runs, ...state.further], hasFailed = (run) => ["failed", "incomplete"].includes(run.state);
  const unlisted = state.states.failed + state.states.incomplete - described.filter(hasFailed).length;
  const rest = html("tr", { "data-key": "rest" }, html("td", { class: "empty", colspan: 3 }, `And ${count(unlisted)} more failed run(s).`));
  showRows("failures", [...described.flatMap(failureRows), ...(unlisted ? [rest] : [])], "None.");
}

async function refresh() {
  const state = await fetch(`state?runs=${shownRuns}&read=${Number(localStorage.read) || 0}`, { signal: AbortSignal.timeout(30000) })
    .then((response) => response.json())
    .catch(() => ({ error: "The monitor is not answering." }));
  setTimeout(refresh, 1000);
  show(state);
  showAge();
}
byId("more").addEventListener("click", () => (shownRuns = Math.min(4 * shownRuns, 999999)));
setInterval(showAge, 500);
refresh();
