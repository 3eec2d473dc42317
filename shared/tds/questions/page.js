// Users' text enters the page as text nodes, never as markup. Only the rows in view are made.
"use strict";

const STEP = 200, MOST_FIELDS = 6, CONTEXT = 80;
const byId = (id) => document.getElementById(id);
const [own, ...given] = JSON.parse(byId("data").textContent);

function html(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// Every field can be filtered and shows in an open row. The first few have columns.
const fields = [...new Set(given.flatMap((row) => Object.keys(row[1])))];
const names = [...own, ...fields];
let outline = null;
const rows = given.map(([cells, more, marked, next]) => {
  const values = [...cells, ...fields.map((name) => (Object.hasOwn(more, name) ? more[name] : ""))];
  const value = (name) => (own.includes(name) ? cells[own.indexOf(name)] : "");
  const isFact = ["asserted", ""].includes(value("status")) && !value("negated") && !value("modal");
  return { values, lower: values.map((each) => String(each).toLowerCase()), marked, outline: (outline = next ?? outline), value, isFact };
});
const columns = names.map((_, place) => place).filter((place) => place < own.length + MOST_FIELDS)
  .filter((place) => ["status", "negated"].includes(own[place]) || rows.some((row) => row.values[place] !== ""));
let found = rows, shown = 0, order = { place: -1, sign: 1 };

function structure({ words, starts, blocks }, marked) {
  const isMarked = (word) => marked.some(([start, end]) => start <= starts[word] && starts[word] < end);
  const word = (place, tag) => html(tag, {}, isMarked(place) ? html("mark", {}, words[place]) : words[place], " ");
  const nodes = [];
  for (const [above, isConjunct, role, heading, content, functional, joining] of blocks) {
    const parts = [...content.map((at) => [at, "b"]), ...functional.map((at) => [at, "i"]), ...joining.map((at) => [at, "u"])];
    const conjuncts = html("div", { class: "conjuncts" }), dependents = html("div", { class: "dependents" });
    const box = html("div", { class: `block${content.length ? "" : " junction"}${content.some(isMarked) ? " marked" : ""}` },
      html("div", { class: "kind" }, role ? `${role} · ${heading}` : heading),
      html("div", {}, ...parts.sort((a, b) => a[0] - b[0]).map((part) => word(...part))), conjuncts);
    nodes.push({ node: html("div", { class: "node" }, box), conjuncts, dependents });
    if (above < 0) continue;
    nodes[above][isConjunct ? "conjuncts" : "dependents"].append(nodes.at(-1).node);
    if (!isConjunct) nodes[above].node.append(nodes[above].dependents);
  }
  const spaced = words.flatMap((text, at) => [at && starts[at] > starts[at - 1] + [...words[at - 1]].length ? " " : "", isMarked(at) ? html("mark", {}, text) : text]);
  return [html("p", { class: "sentence" }, ...spaced), html("div", { class: "structure", tabindex: 0, role: "group", "aria-label": "Structure" }, nodes[0]?.node ?? "")];
}

function toggle(line, row) {
  const button = line.querySelector("button"), isOpen = button.getAttribute("aria-expanded") === "true";
  button.setAttribute("aria-expanded", !isOpen);
  if (isOpen) return line.nextSibling.remove();
  const place = fields.map((name, at) => [name, row.values[own.length + at]]).filter(([, value]) => value !== "");
  line.after(html("tr", { class: "detail" }, html("td", { colspan: columns.length + 1 },
    ...structure(row.outline, row.marked), html("p", { class: "place" }, place.map((pair) => pair.join(": ")).join(" · ")))));
}

function cell(row, place) {
  const name = own[place], value = String(row.values[place]);
  let text = name === "negated" && value ? "negated" : value;
  if (name === "left" && value.length > CONTEXT) text = `…${value.slice(-CONTEXT)}`;
  else if ((!name || name === "right") && value.length > CONTEXT) text = `${value.slice(0, CONTEXT)}…`;
  const not = name === "lemma" && row.value("negated") ? [html("span", { class: "not" }, "not ")] : [];
  return html("td", { class: `${name ?? ""}${value === "asserted" ? " plain" : ""}`, "data-title": names[place] }, ...not, ...(text ? [text] : []));
}

function showMore() {
  const lines = found.slice(shown, (shown += STEP)).map((row) => {
    const opener = html("button", { class: "opener", "aria-expanded": false, "aria-label": "Show the structure" });
    const line = html("tr", { class: row.isFact ? "row" : "row doubtful" }, html("td", {}, opener), ...columns.map((place) => cell(row, place)));
    line.onclick = (event) => (event.target === opener || getSelection().isCollapsed) && toggle(line, row);
    return line;
  });
  byId("rows").append(...lines);
  byId("more").hidden = shown >= found.length;
  byId("count").textContent = `${found.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")} rows`;
  return lines;
}

function test(term) {
  const colon = term.indexOf(":"), place = colon < 0 ? -1 : names.findIndex((name) => name.toLowerCase() === term.slice(0, colon));
  return place < 0 ? (row) => row.lower.some((text) => text.includes(term)) : (row) => row.lower[place].includes(term.slice(colon + 1));
}

const collator = new Intl.Collator("en", { numeric: true });
function refresh() {
  const tests = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean).map(test), held = byId("held").value;
  const isHeld = (row) => !held || (held === "facts" ? row.isFact : held === "negated" ? row.value("negated") : row.value("status") === held);
  found = rows.filter((row) => isHeld(row) && tests.every((each) => each(row)));
  // The left context is sorted from its end, as concordancers do.
  const key = (value) => (own[order.place] === "left" ? value.split(" ").reverse().join(" ") : value);
  const compare = (a, b) => (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b));
  if (order.place >= 0) found = found.map((row) => [key(row.values[order.place]), row]).sort((a, b) => order.sign * compare(a[0], b[0])).map((pair) => pair[1]);
  [...byId("titles").children].slice(1).forEach((title, at) =>
    title.setAttribute("aria-sort", columns[at] !== order.place ? "none" : order.sign > 0 ? "ascending" : "descending"));
  byId("sort").value = order.place;
  byId("rows").replaceChildren();
  shown = 0;
  showMore();
}

function sortBy(place, sign) {
  order = { place, sign };
  refresh();
}

byId("titles").append(html("th", { "aria-label": "Structure" }), ...columns.map((place) => {
  const button = html("button", {}, names[place]);
  button.onclick = () => sortBy(place, order.place === place ? -order.sign : 1);
  return html("th", { scope: "col" }, button);
}));
byId("sort").append(html("option", { value: -1 }, "the text's order"), ...columns.map((place) => html("option", { value: place }, names[place])));
const statuses = [...new Set(rows.map((row) => row.value("status")))].filter(Boolean);
byId("held").append(html("option", { value: "" }, "all rows"), ...["facts", "negated", ...statuses].map((name) => html("option", {}, name)));
byId("holding").hidden = byId("legend").hidden = !own.includes("status");
byId("sort").onchange = () => sortBy(Number(byId("sort").value), 1);
byId("filter").oninput = byId("held").onchange = refresh;
byId("controls").onsubmit = (event) => event.preventDefault();
byId("more").onclick = () => showMore()[0].querySelector("button").focus();
refresh();
