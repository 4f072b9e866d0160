// Text from documents and from the server only ever goes into text nodes.
const getElement = (id) => document.getElementById(id);
const form = getElement("form");
let calibrated = true;
// The file whose text is in the box, until that is edited.
let loadedFile = null;
// Only the latest request may show its reply.
let latestRequestId = 0;

function createElement(name, className, ...children) {
  const node = document.createElement(name);
  node.className = className;
  node.append(...children);
  return node;
}

const showNodes = (...children) => getElement("result").replaceChildren(...children);

async function postRequest(path, body, type, onSuccess) {
  const requestId = ++latestRequestId;
  showNodes(createElement("p", "note", "Reading…"));
  try {
    const headers = { "Content-Type": type };
    if (getElement("key").value) headers.Authorization = `Bearer ${getElement("key").value}`;
    const reply = await (await fetch(path, { method: "POST", headers, body })).json();
    if (reply.error) throw new Error(reply.error);
    if (requestId === latestRequestId) onSuccess(reply);
  } catch (error) {
    if (requestId === latestRequestId) showNodes(createElement("p", "error", error.message));
  }
}

function formatLocation(span, file) {
  const mark = file?.landmarks.findLast(([byte]) => byte <= span.byte_start);
  const [line, page] = mark ? mark.slice(1) : [span.line, span.page];
  return [span.source, page ? `page ${page}` : line && `line ${line}`].filter(Boolean).join(", ");
}

// The chosen span's passage, with every candidate in it shaded by its score.
function renderPassage(chosen, candidates) {
  const bytes = new TextEncoder().encode(chosen.passage);
  const origin = chosen.passage_byte_start;
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const decodeRange = (from, to) => decoder.decode(bytes.subarray(from - origin, to - origin));
  const spansInPassage = candidates.filter(
    (span) => span.source === chosen.source && span.passage_byte_start === origin,
  );
  const quote = createElement("blockquote", "");
  let position = origin;
  for (const span of spansInPassage.sort((a, b) => a.byte_start - b.byte_start)) {
    const mark = createElement("mark", span === chosen ? "chosen" : "", span.answer);
    mark.style.setProperty("--shade", 0.06 + 0.6 * span.score);
    mark.title = `score ${span.score.toFixed(2)}`;
    quote.append(decodeRange(position, span.byte_start), mark);
    position = span.byte_end;
  }
  quote.append(decodeRange(position, origin + bytes.length));
  return quote;
}

function showResult(result, file) {
  const candidates = result.candidates.filter((span, rank) => rank === 0 || span.score >= 0.01);
  const heading = createElement("h2", "", result.abstained ? "No answer" : result.answer);
  const read = `Read ${result.passages_read} of ${result.passages_total} passages.`;
  const summary = result.abstained
    ? "Nothing in the text is likely enough."
    : `Score ${result.score.toFixed(2)}${calibrated ? "" : " (uncalibrated)"}.`;
  const quoted = createElement("div", "");
  const buttons = candidates.map((span) => {
    const [text, score] = [span.answer, span.score.toFixed(2)].map((it) => createElement("span", "", it));
    const button = createElement("button", "", text, score);
    button.addEventListener("click", () => selectSpan(span));
    return button;
  });
  function selectSpan(span) {
    buttons.forEach((button, i) => button.setAttribute("aria-pressed", candidates[i] === span));
    const location = createElement("p", "note", formatLocation(span, file));
    quoted.replaceChildren(renderPassage(span, candidates), location);
  }
  if (!result.abstained) selectSpan(candidates[0]);
  const list = createElement("ol", "", ...buttons.map((button) => createElement("li", "", button)));
  const title = createElement("h3", "", result.abstained ? "Best guesses" : "Candidates");
  showNodes(heading, createElement("p", "note", `${summary} ${read}`), quoted, ...(buttons.length ? [title, list] : []));
  heading.scrollIntoView({ block: "nearest" });
}

function chooseSource(source) {
  form.elements.source.value = source;
  getElement("own").hidden = source === "index";
}

function loadFile(file) {
  if (!file) return;
  let type = "application/octet-stream";
  if (/\.(md|markdown)$/i.test(file.name)) type = "text/markdown";
  if (/\.x?html?$/i.test(file.name)) type = "text/html";
  postRequest("v1/extract", file, type, (reply) => {
    loadedFile = { ...reply, name: file.name };
    getElement("text").value = reply.text;
    chooseSource("text");
    showNodes(createElement("p", "note", `Read ${file.name}.`));
    getElement("question").focus();
  });
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const body = { question: getElement("question").value, top_k: 6, include_passage: true };
  const usesText = form.elements.source.value === "text";
  const file = usesText ? loadedFile : null;
  if (usesText) body.contexts = [{ text: file?.text ?? getElement("text").value, source: file?.name }];
  postRequest("v1/answer", JSON.stringify(body), "application/json", (result) => showResult(result, file));
});
getElement("text").addEventListener("input", () => {
  loadedFile = null;
  getElement("file").value = "";
});
getElement("file").addEventListener("change", (event) => loadFile(event.target.files[0]));
getElement("sources").addEventListener("change", (event) => chooseSource(event.target.value));
for (const kind of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.toggle("dropping", kind === "dragover");
    if (kind === "drop") loadFile(event.dataTransfer.files[0]);
  });
}

const health = await (await fetch("health")).json();
calibrated = health.calibrated;
getElement("sources").hidden = !health.index;
getElement("locked").hidden = !health.needs_key;
if (health.index && !getElement("text").value) chooseSource("index");
