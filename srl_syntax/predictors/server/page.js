const NO_SERVER_MESSAGE = "The server does not answer. Check that it is running, then try again.";
const MAX_BODY_BYTES = 1e6;
const PREVIEW_CHARACTERS = 200;
const STORAGE_KEY = `srl-syntax:${location.pathname}`;

const findElement = (selector) => document.querySelector(selector);

// A run is one labelling of a text: { text, sentences, isComplete, hasPartialExport }.
// `shownRun` is the run on display. `activeRequest` is { run, controller } while one is in progress.
let shownRun = createRun("");
let activeRequest = null;

function createRun(text) {
  return { text, sentences: [], isComplete: false, hasPartialExport: false };
}

// Rendering

/** String children become text nodes, never markup. */
function createElement(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

function setStatus(text, isError = false) {
  findElement("#status").textContent = text;
  findElement("#status").className = isError ? "failed" : "";
}

const formatCount = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const getRoleName = ({ role, gloss }) => gloss || role.replaceAll("_", " ");

function getSentenceText({ sentence, error }) {
  return error && sentence.length > PREVIEW_CHARACTERS ? `${sentence.slice(0, PREVIEW_CHARACTERS)}…` : sentence;
}

function renderRole(role) {
  const term = createElement(
    "dt",
    "",
    `${getRoleName(role)} `,
    role.description && createElement("span", "description", `(${role.description}) `),
    role.gloss && createElement("small", "", role.role),
  );
  const words = createElement("dd", "", createElement("span", "", role.text));
  words.dir = "auto";
  words.dataset.role = role.role;
  return [term, words];
}

function renderFrame(frame, className) {
  const description = frame.description || frame.kind.replace("_", " ");
  const title = createElement(
    "h2",
    "",
    createElement("span", "predicate", frame.predicate),
    frame.negated && createElement("span", "badge", "negated"),
    createElement("span", "meaning", description, " ", createElement("small", "", frame.sense)),
  );
  const roles = createElement("dl", "", ...frame.roles.flatMap(renderRole));
  return createElement("section", `frame ${className}`, title, roles);
}

/** An outline, with each word under its head. Unlike arcs, it fits any width. */
function renderTree({ words, heads, deprels }) {
  const tree = createElement("ul", "tree");
  tree.ariaLabel = "Dependency tree: each word is under the one that it depends on";
  const findChildren = (parent, depth) => heads.flatMap((head, word) => (head === parent ? [[word, depth]] : []));
  const pending = findChildren(0, 0);
  while (pending.length) {
    const [word, depth] = pending.shift();
    const item = createElement("li", "", words[word], " ", createElement("small", "", deprels[word]));
    item.style.setProperty("--depth", depth);
    item.ariaLevel = depth + 1;
    tree.append(item);
    pending.unshift(...findChildren(word + 1, depth + 1));
  }
  return tree;
}

function renderSentence({ result, events, others }) {
  const text = createElement("p", "", getSentenceText(result));
  text.dir = "auto";
  const noEvents = result.verbs.length ? "No event was found." : "No predicate was found, and so no event.";
  return createElement(
    "article",
    "sentence",
    text,
    result.error && createElement("p", "note failed", `This was not labelled: ${result.error}.`),
    !result.error && !events.length && createElement("p", "note", noEvents),
    ...events.map((event) => renderFrame(event, "event")),
    ...(findElement("#others").checked ? others : []).map((frame) => renderFrame(frame, "other")),
    findElement("#trees").checked && result.heads && renderTree(result),
  );
}

function appendSentences(sentences) {
  for (const sentence of sentences) findElement("main").append(renderSentence(sentence));
  findElement("#tools").hidden = !shownRun.sentences.length;
  findElement("#trees-choice").hidden = !shownRun.sentences.some(({ result }) => result.heads);
}

function showRun(run) {
  shownRun = run;
  findElement("main").replaceChildren();
  appendSentences(run.sentences);
}

// Status messages

/** Return a message for each part of `run.text` that has no labels. */
function describeOmissions(run) {
  const messages = [];
  if (!run.isComplete) {
    const percent = Math.min(Math.floor(100 * run.sentences.at(-1).progress), 99);
    const reason = activeRequest?.run === run ? "is still being labelled" : "was not labelled";
    const count = formatCount(run.sentences.length, "sentence");
    messages.push(`The result has the first ${count} only (${percent || "under 1"}% of the text); the rest ${reason}.`);
  }
  const skipped = run.sentences.flatMap(({ result }, index) => (result.error ? [[index + 1, result.error]] : []));
  if (skipped.length) {
    const [sentenceNumber, error] = skipped[0];
    const count = formatCount(skipped.length, "skipped sentence");
    messages.push(`The events of ${count} are missing${skipped.length > 1 ? ", first" : ":"} sentence ${sentenceNumber}, ${error}.`);
  }
  return messages;
}

function summarizeRun(run) {
  const eventCount = run.sentences.reduce((sum, { events }) => sum + events.length, 0);
  const messages = [`${formatCount(eventCount, "event")} in ${formatCount(run.sentences.length, "sentence")}.`];
  if (run.isComplete && run.hasPartialExport) messages.push("What you copied or saved earlier lacks the end of the text.");
  return [...messages, ...describeOmissions(run)].join(" ");
}

// Labelling

/** An error whose message is meant for the user. */
class LabellingError extends Error {}

/** Yield the sentences of the response in groups. Its last line is `null`. */
async function* fetchSentences(text, signal) {
  const headers = { "Content-Type": "application/json" };
  const body = JSON.stringify({ text: text.toWellFormed?.() ?? text });
  if (new Blob([body]).size > MAX_BODY_BYTES) {
    throw new LabellingError("The text is over the limit of 1 MB. Label it in parts.");
  }
  const response = await fetch("page", { method: "POST", headers, body, signal });
  if (!response.ok) {
    const { detail } = await response.json().catch(() => ({}));
    throw new LabellingError(detail ? `The server could not label this: ${detail}.` : NO_SERVER_MESSAGE);
  }
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let partialLine = "";
  while (true) {
    const { value, done } = await reader.read();
    if (done) throw new LabellingError(NO_SERVER_MESSAGE);
    const lines = value.split("\n");
    lines[0] = partialLine + lines[0];
    partialLine = lines.pop();
    const items = lines.map((line) => JSON.parse(line));
    yield items.filter(Boolean);
    if (items.includes(null)) return;
  }
}

/** Fill `run`. It replaces the run on display once it has a sentence that is not an error. */
async function streamRun(run, signal) {
  for await (const sentences of fetchSentences(run.text, signal)) {
    signal.throwIfAborted();
    run.sentences.push(...sentences);
    if (run === shownRun) appendSentences(sentences);
    else if (sentences.some(({ result }) => !result.error)) showRun(run);
    if (sentences.length) findElement("progress").value = sentences.at(-1).progress;
  }
  run.isComplete = true;
  if (run === shownRun) return;
  if (!run.sentences.length) throw new LabellingError("There is no text to label.");
  throw new LabellingError(`No sentence could be labelled: ${run.sentences[0].result.error}.`);
}

function setActiveRequest(request) {
  activeRequest = request;
  if (!request && document.activeElement === findElement("#cancel")) findElement("#label").focus();
  findElement("#cancel").hidden = findElement("progress").hidden = !request;
  findElement("progress").removeAttribute("value");
}

const cancelRequest = () => activeRequest?.controller.abort();

async function labelText(text) {
  cancelRequest();
  const request = { run: createRun(text), controller: new AbortController() };
  setActiveRequest(request);
  setStatus("Labelling…");
  const error = await streamRun(request.run, request.controller.signal).catch((reason) => reason);
  if (activeRequest !== request) return;
  setActiveRequest(null);
  if (!error) return setStatus(summarizeRun(shownRun));
  const isCancelled = request.controller.signal.aborted;
  const errorMessage = error instanceof LabellingError ? error.message : NO_SERVER_MESSAGE;
  const messages = [isCancelled ? "Cancelled." : errorMessage];
  if (shownRun === request.run) messages.push(...describeOmissions(shownRun));
  else if (shownRun.sentences.length) messages.push("The earlier result is still shown.");
  setStatus(messages.join(" "), !isCancelled);
}

// Copying and saving

function reportExport(run, message, omissions) {
  run.hasPartialExport = !run.isComplete;
  setStatus([message, ...omissions].join(" "), omissions.length > 0);
}

function saveFile(stem, suffix, type, text) {
  const omissions = describeOmissions(shownRun);
  const link = createElement("a", "");
  link.download = `${stem}${omissions.length ? "-partial" : ""}${suffix}`;
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  reportExport(shownRun, `Saved as ${link.download}.`, omissions);
}

function formatSentence({ result, events }) {
  const formatRole = (role) => `    ${getRoleName(role)}${role.description ? ` (${role.description})` : ""}: ${role.text}`;
  return [
    getSentenceText(result),
    ...(result.error ? [`  Not labelled: ${result.error}`] : []),
    ...events.flatMap((event) => [
      `  ${event.predicate} (${event.sense}${event.negated ? ", negated" : ""})`,
      ...event.roles.map(formatRole),
    ]),
  ];
}

async function copyResult() {
  const run = shownRun;
  const omissions = describeOmissions(run);
  let message = omissions.length ? "Copied a partial result." : "Copied.";
  try {
    await navigator.clipboard.writeText([...run.sentences.flatMap(formatSentence), ...omissions].join("\n"));
  } catch {
    getSelection().selectAllChildren(findElement("main"));
    message = "The browser does not let this page copy. The result is selected: press Ctrl+C.";
  }
  reportExport(run, message, omissions);
}

// Keeping the text and the result across a reload or a visit to another page. sessionStorage is
// private to the tab and ends with it.

function storeState() {
  const input = { text: findElement("#text").value, others: findElement("#others").checked, trees: findElement("#trees").checked };
  // The quota is a few megabytes. A larger result is labelled again from its text.
  for (const run of [shownRun, createRun(shownRun.text), createRun("")]) {
    try {
      return sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ ...input, run }));
    } catch {
      sessionStorage.removeItem(STORAGE_KEY);
    }
  }
}

function restoreState() {
  const state = JSON.parse(sessionStorage.getItem(STORAGE_KEY));
  if (!state) return;
  findElement("#text").value = state.text;
  findElement("#others").checked = state.others;
  findElement("#trees").checked = state.trees;
  showRun(state.run);
  if (state.run.sentences.length) setStatus(summarizeRun(state.run));
  else if (state.run.text) labelText(state.run.text);
}

findElement("form").addEventListener("submit", (event) => {
  event.preventDefault();
  labelText(findElement("#text").value);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) labelText(findElement("#text").value);
  if (event.key === "Escape") cancelRequest();
});
findElement("#cancel").addEventListener("click", cancelRequest);
findElement("#others").addEventListener("change", () => showRun(shownRun));
findElement("#trees").addEventListener("change", () => showRun(shownRun));
findElement("#copy").addEventListener("click", copyResult);
findElement("#csv").addEventListener("click", () =>
  saveFile("events", ".csv", "text/csv", shownRun.sentences.map(({ csv }) => csv).join("")),
);
findElement("#json").addEventListener("click", () =>
  saveFile("results", ".json", "application/json", JSON.stringify(shownRun.sentences.map(({ result }) => result))),
);
window.addEventListener("pagehide", storeState);
restoreState();
