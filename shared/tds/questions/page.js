// Users' text enters the page as text nodes, never as markup. Only the rows in view are made.
"use strict";

const STEP = 200, CONTEXT = 80;
const byId = (id) => document.getElementById(id);
const [[own, tested], ...given] = JSON.parse(byId("data").textContent);
const folded = (value) => String(value).toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');

function html(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// The content comes first, then the record's fields, and then the place.
const PLACE = ["sentence", "page", "source"];
const met = new Set(given.flatMap((row) => Object.keys(row[2])));
const fields = [...[...met].filter((name) => !PLACE.includes(name)), ...PLACE.filter((name) => met.has(name))];
const names = [...own, ...fields], sourcePlace = names.lastIndexOf("source");
let outline = null;
const rows = given.map(([cells, others, more, marked, namedIn, next]) => {
  const values = [...cells, ...fields.map((name) => (Object.hasOwn(more, name) ? more[name] : ""))];
  const place = (name) => (name === "file" ? more.source : name === "folder" ? String(more.source).replace(/\/?[^/]*$/, "") || "." : "");
  const value = (name) => (tested.includes(name) ? others[tested.indexOf(name)] : values[names.indexOf(name)] ?? place(name));
  const isFact = !own.includes("status") || value("holding") === "fact";
  const words = values.filter((_, place) => place !== sourcePlace && typeof values[place] !== "number");
  const text = folded([...words, value("negated") === true ? "negated" : ""].join("\n"));
  return { values, text, marked, namedIn, outline: (outline = next ?? outline), value, isFact };
});
const columns = names.map((_, place) => place).filter((place) => own[place] === "status" || rows.some((row) => row.values[place] !== ""));
let found = rows, shown = 0;

function structure({ words, starts, blocks }, marked, head) {
  const isMarked = (word) => marked.some(([start, end]) => start <= starts[word] && starts[word] < end);
  const word = (place, tag) => html(tag, {}, isMarked(place) ? html("mark", {}, words[place]) : words[place], " ");
  const nodes = [];
  const isHead = (at) => (head ? words[at] === head && isMarked(at) : marked[0] && marked[0][0] <= starts[at] && starts[at] < marked[0][1]);
  for (const [above, isConjunct, role, heading, content, functional, joining] of blocks) {
    const parts = [...content.map((at) => [at, "b"]), ...functional.map((at) => [at, "i"]), ...joining.map((at) => [at, "u"])];
    const conjuncts = html("div", { class: "conjuncts" }), dependents = html("div", { class: "dependents" });
    const box = html("div", { class: `block${content.length ? "" : " junction"}${content.some(isMarked) ? " marked" : ""}${content.some(isHead) ? " head" : ""}` },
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
  const sources = row.namedIn.map(([name, sentence]) => html("p", { class: "named" }, html("b", {}, name), ` is named in: ${sentence}`));
  const [sentence, picture] = structure(row.outline, row.marked, row.value("head"));
  line.after(html("tr", { class: "detail" }, html("td", { colspan: columns.length + 1 },
    html("div", {}, sentence, picture, ...sources, html("p", { class: "place" }, place.map((pair) => pair.join(": ")).join(" · "))))));
  const match = (picture.querySelector(".head") ?? picture.querySelector("mark"))?.getBoundingClientRect(), frame = picture.getBoundingClientRect();
  if (match) picture.scrollLeft = match.left + match.width / 2 - frame.left - frame.width / 2;
}

function cell(row, place) {
  const name = own[place], value = String(row.values[place]);
  let text = place === sourcePlace ? value.split(/[/\\]/).at(-1) : value;
  if (name === "left" && text.length > CONTEXT) text = `…${text.slice(-CONTEXT)}`;
  else if ((!name || name === "right") && text.length > CONTEXT) text = `${text.slice(0, CONTEXT)}…`;
  const isNot = ["lemma", "relation"].includes(name) && row.value("negated") && text.startsWith("not ");
  const parts = isNot ? [html("span", { class: "not" }, "not "), text.slice(4)] : text ? [text] : [];
  return html("td", { class: `${name ?? "field"}${value === "asserted" ? " plain" : ""}`, "data-title": names[place] }, ...parts);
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

const isNumber = (value) => /^[-+]?(\d+\.?\d*|\.\d+)$/.test(value);
const COMPARISONS = {
  "=": (a, b) => a === b, "==": (a, b) => a === b, "!=": (a, b) => a !== b,
  "<": (a, b) => a < b, "<=": (a, b) => a <= b, ">": (a, b) => a > b, ">=": (a, b) => a >= b,
};

// A word, a test as `--where` takes it, or `field:word`. It gives a function, or says what is wrong.
function test(term) {
  const [, field, sign, rest] = term.match(/^([^"<>=!:]+)([<>!=]=|[<>=:])(.*)$/s) ?? [];
  const wanted = (rest ?? term).replace(/^"(.*)"$/s, "$1"), name = [...tested, ...names, "file", "folder"].find((each) => folded(each) === field);
  if (!sign || (sign === ":" && !name && rows.some((row) => row.text.includes(term)))) return (row) => row.text.includes(sign ? term : wanted);
  if (!name) return `No column is called “${field}”. There are ${[...new Set([...names, ...tested])].join(", ")}.`;
  if (/^[<>=]/.test(rest)) return `“${term}” is no test. One is like confidence<=0.8.`;
  const compare = COMPARISONS[sign] ?? COMPARISONS["="], isOrder = "<>".includes(sign[0]);
  return (row) => {
    const value = folded(row.value(name)), isCode = !isOrder && [value, wanted].some((each) => /^0\d+$/.test(each));
    if (value === "") return wanted ? sign === "!=" : sign[0] === "=";
    if (/^\d{4}-\d\d(-\d\d)?$/.test(wanted) && /^\d{4}-\d\d/.test(value)) return compare(value.slice(0, wanted.length), wanted);
    if (isNumber(value) && isNumber(wanted) && !isCode) return compare(Number(value), Number(wanted));
    return sign === ":" ? value.includes(wanted) : !(isOrder && isNumber(wanted) && !/^\d/.test(value)) && compare(value, wanted);
  };
}

const collator = new Intl.Collator("en", { numeric: true });
function refresh() {
  const terms = folded(byId("filter").value).replace(/\s*([<>!=]=|[<>=])\s*/g, "$1").match(/(?:"[^"]*"|\S)+/g) ?? [];
  const tests = terms.map(test), problem = tests.find((each) => typeof each === "string"), held = byId("held").value;
  byId("problem").hidden = !(byId("problem").textContent = problem ?? "");
  const isHeld = (row) => !held || (held === "facts" ? row.isFact : held === "negated" ? row.value("negated") : row.value("status") === held);
  found = problem ? [] : rows.filter((row) => isHeld(row) && tests.every((each) => each(row)));
  const place = Number(byId("sort").value), sign = byId("downwards").checked ? -1 : 1;
  // The left context is sorted from its end, as concordancers do.
  const key = (value) => (own[place] === "left" ? value.split(" ").reverse().join(" ") : value);
  const compare = (a, b) => (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b));
  if (place >= 0) found = found.map((row) => [key(row.values[place]), row]).sort((a, b) => sign * compare(a[0], b[0])).map((pair) => pair[1]);
  else if (sign < 0) found.reverse();
  [...byId("titles").children].slice(1).forEach((title, at) =>
    title.setAttribute("aria-sort", columns[at] !== place ? "none" : sign > 0 ? "ascending" : "descending"));
  byId("rows").replaceChildren();
  shown = 0;
  showMore();
}

byId("titles").append(html("th", { "aria-label": "Structure" }), ...columns.map((place) => {
  const button = html("button", {}, names[place]);
  button.onclick = () => {
    byId("downwards").checked = Number(byId("sort").value) === place && !byId("downwards").checked;
    byId("sort").value = place;
    refresh();
  };
  return html("th", { scope: "col" }, button);
}));
byId("sort").append(html("option", { value: -1 }, "the text's order"), ...columns.map((place) => html("option", { value: place }, names[place])));
const statuses = [...new Set(rows.map((row) => row.value("status")))].filter(Boolean);
byId("held").append(html("option", { value: "" }, "all rows"), ...["facts", "negated", ...statuses].map((name) => html("option", {}, name)));
byId("holding").hidden = byId("legend").hidden = !own.includes("status");
byId("controls").oninput = refresh;
// After Back, a browser may fill the controls in again.
addEventListener("pageshow", () => setTimeout(() => ["filter", "held"].some((id) => byId(id).value) && refresh()));
byId("controls").onsubmit = (event) => event.preventDefault();
byId("more").onclick = () => showMore()[0].querySelector("button").focus();
refresh();
