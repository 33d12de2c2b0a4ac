// The page keeps the parse as CoNLL-U, and shows a few sentences at a time. page.py answers its
// calls. The user's text enters the page only as text nodes, or in the server's escaped SVG.

const PAGE_SENTENCES = 20;
const PAGE_CHARACTERS = 100_000; // of CoNLL-U, which is some 1,200 words
const SEARCH_CHARACTERS = 400_000;
const MAX_LISTED_LINES = 1000; // of one sentence
const UNCERTAIN = 0.9; // as in the drawings

const state = {
  model: "",
  sentences: [], // the CoNLL-U of each
  marks: null, // after a search: for each matching sentence's index, its words' names by ID
  pages: [], // the indices of the sentences on each
  page: 0,
  maxCharacters: Infinity, // that may be sent at once
};
const running = {}; // an AbortController for each kind of call

const $ = (id) => document.getElementById(id);
const view = () => document.querySelector("[name=view]:checked").value;
const numeral = (n) => n.toLocaleString("en");
const counted = (n, one, many = `${one}s`) => `${numeral(n)} ${n === 1 ? one : many}`;
const percent = (p) => (p < 0.01 ? "<1%" : `${Math.floor(100 * p)}%`); // as in the drawings

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const isolated = (text) => element("bdi", {}, text); // so right-to-left words keep their places

function save(parts, type, name) {
  const href = URL.createObjectURL(new Blob(parts, { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Calls to the server

async function call(path, fields, signal) {
  const options = fields && { method: "POST", body: JSON.stringify(fields), signal };
  const response = await fetch(path, options).catch((error) => {
    throw signal?.aborted ? error : new Error("The server does not answer. Is it still running?");
  });
  if (!response.ok) throw new Error((await response.text()).trimEnd());
  return response;
}

/** Runs `work` in place of any earlier work of its kind, and shows its error in `alert`. */
async function run(kind, alert, work) {
  running[kind]?.abort();
  const { signal } = (running[kind] = new AbortController());
  alert.textContent = "";
  try {
    await work(signal);
  } catch (error) {
    if (!signal.aborted) alert.textContent = error.message;
  }
}

function showProgress(message) {
  $("progress").textContent = message;
  if (!message && document.activeElement === $("stop")) $("parse").focus();
  $("stop").hidden = !message;
}

function parse() {
  running.search?.abort();
  return run("parse", $("error"), async (signal) => {
    const text = $("text").value || ($("text").value = $("text").placeholder);
    const model = $("model").value;
    const newlines = $("by-line").checked ? "sentence" : "auto";
    showProgress("Parsing…");
    try {
      const response = await call("page/parse", { text, model, newlines }, signal);
      Object.assign(state, { model, sentences: await readSentences(response), marks: null });
    } finally {
      if (!signal.aborted) showProgress("");
    }
    $("results").hidden = false;
    showResults();
    search();
  });
}

/** Reads block by block, so that a long answer never blocks the page. */
async function readSentences(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const sentences = [];
  let rest = "";
  for (let block = await reader.read(); !block.done; block = await reader.read()) {
    const parts = (rest + block.value).split("\n\n");
    rest = parts.pop();
    for (const part of parts) sentences.push(`${part}\n\n`);
  }
  return sentences;
}

function search() {
  return run("search", $("search-error"), async (signal) => {
    const request = $("request").value;
    if (state.marks) {
      state.marks = null;
      showResults();
    }
    if (!request.trim()) return showSummary();
    const marks = new Map();
    let count = 0;
    let complete = true;
    try {
      for (const group of groups([...state.sentences.keys()], Infinity, SEARCH_CHARACTERS)) {
        showSummary(`Searched ${numeral(group[0])} of `, "…");
        const response = await call("page/search", { request, conllu: conlluOf(group) }, signal);
        const found = await response.json();
        for (const [index, names] of found.marks) marks.set(group[index], names);
        count += found.count;
        complete = found.complete;
        if (!complete) break;
      }
    } finally {
      if (!signal.aborted) showSummary();
    }
    state.marks = marks;
    showResults();
    const matches = `${counted(count, "match", "matches")} in ${numeral(marks.size)} of `;
    showSummary(matches, complete ? "" : ", and more that are not marked. Narrow the request.");
  });
}

// CoNLL-U

const conlluOf = (indices) => indices.map((index) => state.sentences[index]).join("");
const textOf = (conllu) => conllu.match(/(?:^|\n)# text = ([^\n]*)/)?.[1] ?? "";
const linesOf = (conllu) => conllu.split("\n", MAX_LISTED_LINES).filter(Boolean);

function wordsOf(conllu) {
  const rows = linesOf(conllu).filter((line) => /^\d+\t/.test(line));
  return rows.map((row) => {
    const [id, form, lemma, upos, xpos, feats, head, label, , misc] = row.split("\t");
    const number = (name) => Number(misc.match(`(?:^|\\|)${name}=([^|]+)`)?.[1]); // or NaN
    const probs = { headProb: number("HeadProb"), labelProb: number("LabelProb") };
    return { id, form, lemma, upos, xpos, feats, head, label, ...probs };
  });
}

/** Divides sentences into runs of a bounded number and size. */
function groups(indices, maxSentences, maxCharacters) {
  const limit = Math.min(maxCharacters, state.maxCharacters);
  const runs = [];
  let size = Infinity;
  for (const index of indices) {
    size += state.sentences[index].length;
    if (size > limit || runs.at(-1).length === maxSentences) {
      runs.push([]);
      size = state.sentences[index].length;
    }
    runs.at(-1).push(index);
  }
  return runs;
}

// The three views

function showSummary(before = "", after = "") {
  $("summary").textContent = before + counted(state.sentences.length, "sentence") + after;
}

function showResults() {
  const onlyMatches = state.marks && $("only-matches").checked;
  const indices = [...(onlyMatches ? state.marks : state.sentences).keys()];
  state.pages = groups(indices, PAGE_SENTENCES, PAGE_CHARACTERS);
  $("filter").hidden = !state.marks;
  showPage(0);
}

function showPage(page) {
  const count = state.pages.length;
  state.page = Math.max(0, Math.min(page, count - 1));
  $("pages").hidden = count < 2;
  $("page-count").textContent = numeral(count);
  Object.assign($("page"), { value: state.page + 1, max: count });
  $("previous").disabled = state.page === 0;
  $("next").disabled = state.page >= count - 1;
  $("hint").hidden = view() !== "trees";
  const indices = state.pages[state.page] ?? [];
  const marks = indices.map((index) => state.marks?.get(index) ?? {});
  return run("draw", $("error"), async (signal) => {
    let drawings = [];
    try {
      if (view() === "trees" && indices.length) {
        const response = await call("page/draw", { conllu: conlluOf(indices), marks }, signal);
        drawings = await response.json();
      }
    } finally {
      if (!signal.aborted) {
        $("sentences").replaceChildren(...indices.map((n, i) => card(n, marks[i], drawings[i])));
      }
    }
  });
}

async function turnPage(page) {
  await showPage(page);
  $("results").scrollIntoView();
  $("sentences").querySelector("[tabindex='0']")?.focus({ preventScroll: true });
}

function card(index, marks, drawing) {
  const conllu = state.sentences[index];
  const words = wordsOf(conllu);
  const text = textOf(conllu);
  const title = element("h2", { dir: "auto" }, text.slice(0, 2000), text.length > 2000 ? "…" : "");
  const caption = element("div", { className: "caption" }, element("b", {}, index + 1), title);
  const body = element("div", { className: "scroll" });
  const details = element("div", { className: "details", ariaLive: "polite" });
  const article = element("article", {}, caption, body, details);
  const note = (message) => details.before(element("p", { className: "note" }, message));
  if (view() === "trees") {
    if (drawing) {
      body.append(tree(drawing, words));
      body.dir = isRightToLeft(body) ? "rtl" : "ltr"; // so that it scrolls from its first word
      const onclick = () => save([drawing], "image/svg+xml", `tree-${index + 1}.svg`);
      const ariaLabel = `Download tree ${index + 1} as SVG`;
      caption.append(element("button", { onclick, ariaLabel, title: ariaLabel }, "SVG"));
    } else if (drawing === null) {
      note("This sentence is too long to draw. The table lists its words.");
    }
  } else {
    body.append(view() === "table" ? table(words, marks) : listing(conllu, marks));
    if (view() === "conllu") body.tabIndex = 0; // for scrolling by keyboard
    if (linesOf(conllu).length === MAX_LISTED_LINES) note("The download has the rest.");
  }
  makeChoosable(article, { conllu, words });
  return article;
}

function tree(drawing, words) {
  const svg = new DOMParser().parseFromString(drawing, "image/svg+xml").documentElement;
  svg.querySelector("title")?.remove(); // the caption has the text
  for (const node of svg.querySelectorAll(".word")) {
    const { form, upos, label, head } = words[node.dataset.id - 1];
    const of = head === "0" ? "" : ` of ${words[head - 1].form}`;
    node.setAttribute("role", "button");
    node.setAttribute("aria-label", `${form}, ${upos}, ${label}${of}`);
  }
  return svg;
}

function isRightToLeft(body) {
  const boxes = [...body.querySelectorAll(".word rect")];
  return boxes[0].x.baseVal.value > boxes.at(-1).x.baseVal.value;
}

function table(words, marks) {
  const names = "ID Word Lemma UPOS XPOS Head Label Confidence Features".split(" ");
  const hasMarks = Object.keys(marks).length > 0;
  if (hasMarks) names.splice(2, 0, "Match");
  const cell = (...children) => element("td", {}, ...children);
  const rows = words.map((word) => {
    const button = element("button", { className: "word" }, isolated(word.form));
    button.dataset.id = word.id;
    const probability = cell(Number.isNaN(word.headProb) ? "" : percent(word.headProb));
    probability.classList.toggle("uncertain", word.headProb < UNCERTAIN);
    return element(
      "tr",
      { className: word.id in marks ? "marked" : "" },
      cell(word.id),
      cell(button),
      ...(hasMarks ? [cell(marks[word.id] ?? "")] : []),
      ...[word.lemma, word.upos, word.xpos].map((value) => cell(isolated(value))),
      cell(...nameOf(word.head, words)),
      cell(word.label),
      probability,
      element("td", { className: "features" }, featuresOf(word)),
    );
  });
  const heading = element("tr", {}, ...names.map((name) => element("th", { scope: "col" }, name)));
  return element("table", {}, element("thead", {}, heading), element("tbody", {}, ...rows));
}

function listing(conllu, marks) {
  const rows = linesOf(conllu).map((line) => line.split("\t"));
  const widths = []; // the tabs stay, for copying, but these align the columns
  for (const cells of rows.filter((cells) => cells.length > 1)) {
    cells.forEach((cell, i) => (widths[i] = Math.max(widths[i] ?? 0, cell.length)));
  }
  const lines = rows.map((cells) => {
    const parts = cells.flatMap((cell, i) => {
      const padded = element("span", {}, isolated(cell));
      padded.style.minWidth = `${Math.min(widths[i], 60)}ch`;
      return [padded, i + 1 < cells.length ? "\t" : "\n"];
    });
    return element(cells[0] in marks ? "mark" : "span", {}, ...parts);
  });
  return element("pre", {}, ...lines);
}

const featuresOf = (word) => (word.feats === "_" ? "" : word.feats.replaceAll("|", ", "));

function nameOf(id, words) {
  if (Number(id) === 0) return ["the root"];
  return [element("span", { className: "quiet" }, `${id} `), isolated(words[id - 1]?.form ?? "")];
}

// Choosing a word

/** Tab stops once in each sentence, and the arrow keys move among its words. */
function makeChoosable(article, sentence) {
  const nodes = [...article.querySelectorAll(".word")];
  const focus = (node) => {
    for (const other of nodes) other.setAttribute("tabindex", other === node ? 0 : -1);
    node.focus();
  };
  nodes.forEach((node, index) => {
    node.setAttribute("tabindex", index ? -1 : 0);
    node.onclick = () => {
      focus(node);
      choose(article, sentence, node.classList.contains("chosen") ? null : node.dataset.id);
    };
    node.onkeydown = (event) => {
      if (event.altKey || event.ctrlKey || event.metaKey) return;
      const right = node.closest(".scroll").dir === "rtl" ? -1 : 1;
      const steps = { ArrowRight: right, ArrowLeft: -right, ArrowDown: 1, ArrowUp: -1 };
      const step = { ...steps, Home: -index, End: nodes.length - 1 - index }[event.key];
      if (step !== undefined) {
        const next = nodes[index + step] ?? node;
        focus(next);
        if (node.classList.contains("chosen")) choose(article, sentence, next.dataset.id);
      } else if (event.key === "Enter" || event.key === " ") node.onclick();
      else if (event.key === "Escape") choose(article, sentence, null);
      else return;
      event.preventDefault();
    };
  });
}

function choose(article, sentence, id) {
  for (const node of article.querySelectorAll(".word, .arc")) {
    node.classList.toggle("chosen", node.dataset.id === id);
    node.classList.remove("candidate");
  }
  const details = article.querySelector(".details");
  if (id === null) return details.replaceChildren();
  const list = element("ol");
  const heads = element("div", {}, element("h3", {}, "Possible heads"), list);
  details.replaceChildren(tagsOf(sentence.words[id - 1]), heads);
  details.scrollIntoView({ block: "nearest" });
  const fields = { conllu: sentence.conllu, model: state.model };
  sentence.heads ??= call("page/heads", fields).then((response) => response.json());
  sentence.heads.then(
    (all) => list.isConnected && listHeads(article, list, all[id - 1], sentence.words, id),
    (error) => {
      sentence.heads = null;
      list.replaceWith(element("p", { className: "quiet" }, error.message));
    },
  );
}

function tagsOf(word) {
  const odds = Number.isNaN(word.labelProb) ? "" : ` (${percent(word.labelProb)})`;
  const rows = {
    Lemma: word.lemma,
    Tags: [word.upos, word.xpos].filter((tag) => tag !== "_").join(", "),
    Features: featuresOf(word) || "none",
    Label: word.label + odds,
  };
  const items = Object.entries(rows).flatMap(([name, value]) => [
    element("dt", {}, name),
    element("dd", {}, isolated(value)),
  ]);
  return element("div", {}, element("h3", {}, isolated(word.form)), element("dl", {}, ...items));
}

function listHeads(article, list, heads, words, id) {
  const chosen = Number(words[id - 1].head);
  for (const [rank, [head, probability]] of heads.entries()) {
    if (head !== chosen && (rank >= 5 || (rank >= 2 && probability < 0.01))) continue;
    const name = element(head === chosen ? "b" : "span", {}, ...nameOf(head, words));
    const bar = element("progress", { value: probability, ariaHidden: "true" });
    list.append(element("li", {}, name, bar, element("span", {}, percent(probability))));
    article.querySelector(`g.word[data-id="${head}"]`)?.classList.add("candidate");
  }
}

// The controls

for (const [form, action] of [[$("parse-form"), parse], [$("search-form"), search]]) {
  form.onsubmit = (event) => {
    event.preventDefault();
    action();
  };
}
$("text").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) parse();
};
$("stop").onclick = () => {
  running.parse.abort();
  showProgress("");
};
$("request").oninput = () => $("request").value || search();
$("views").onchange = () => showPage(state.page);
$("only-matches").onchange = showResults;
$("previous").onclick = () => turnPage(state.page - 1);
$("next").onclick = () => turnPage(state.page + 1);
$("page").onchange = () => showPage(Math.round($("page").value) - 1);
$("download").onclick = () => save(state.sentences, "text/plain", "parsed.conllu");

run("start", $("error"), async () => {
  const { models } = await (await call("models")).json();
  const names = Object.keys(models).filter((name) => models[name].includes("tokenizer"));
  $("model").append(...names.map((name) => new Option(name, name)));
  const { max_size: maxSize } = await (await call("health")).json();
  state.maxCharacters = maxSize / 4; // a character may take several bytes
});
