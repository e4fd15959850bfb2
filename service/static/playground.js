import { Unauthorised, call, curl, hasToken, setToken } from "./client.js";
import { chip, element, highlight, modelName, percent, report, table } from "./report.js";

const TYPING_PAUSE_MS = 120;
const $ = (id) => document.getElementById(id);
const chosenModel = () => ($("model").value ? { model: $("model").value } : {});
let golden;

// Makes a function that asks the service and shows the outcome: the reply, or nothing and a problem.
// Each use cancels the one before it, so a slow old reply never replaces a newer one.
function latest(ask, show, problem) {
  let controller;
  return async (delay = 0) => {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    await new Promise((resolve) => setTimeout(resolve, delay));
    if (signal.aborted) return;
    const [reply, error] = await Promise.resolve(ask(signal)).then((r) => [r], (e) => [null, e]);
    if (signal.aborted) return;
    show(reply);
    problem.textContent = error?.message ?? "";
    if (error instanceof Unauthorised) askForToken();
  };
}

function askForToken() {
  $("refused").textContent = hasToken() ? "The service refused that token." : "";
  if ($("unlock").hidden) {
    $("unlock").hidden = false;
    $("token").focus();
  }
}

function askModels(signal) {
  return call("models", { signal });
}

// The first choice names no model, and leaves it to the service. Other versions can be pinned.
function showModels(reply) {
  if (!reply) return;
  const choices = reply.models.flatMap(({ name, versions }) => [
    ...(name === reply.default.name ? [] : [name]),
    ...(versions.length > 1 ? versions.map(({ version }) => modelName({ name, version })) : []),
  ]);
  const option = (choice) => new Option(choice, choice, false, choice === $("model").value);
  $("model").replaceChildren(new Option(reply.default.name, ""), ...choices.map(option));
}

function askTags(signal) {
  const text = $("question").value;
  if (!text.trim()) return null;
  const headers = { "Content-Type": "application/json" };
  return call("tag", { method: "POST", headers, body: JSON.stringify({ text, ...chosenModel() }), signal });
}

function showTags(reply) {
  $("answer").hidden = !reply;
  if (!reply) return;
  const rows = reply.entities.map(({ text, label, start, end, score }) => [
    element("bdi", { className: "question" }, text),
    chip(label),
    start,
    end,
    element("span", {}, percent(score), element("meter", { value: score, ariaHidden: "true" })),
  ]);
  $("spans").replaceChildren(highlight(reply.text, reply.entities));
  $("entities").replaceChildren(
    rows.length
      ? table("Entities", ["Entity", "Label", "Start", "End", "Score"], rows)
      : element("p", { className: "note" }, "No people, places or organisations found."),
  );
  $("template").textContent = reply.template;
  $("curl").textContent = curl("tag", { text: reply.text, ...chosenModel() });
  $("copy").textContent = "Copy";
  $("source").textContent = `Tagged by ${modelName(reply.model)}`;
}

function askScores(signal) {
  if (!golden) return null;
  $("progress").textContent = `Scoring ${golden.name}…`;
  $("report").replaceChildren();
  const body = new FormData();
  body.append("file", golden);
  return call(`evaluate?${new URLSearchParams(chosenModel())}`, { method: "POST", body, signal });
}

function showScores(reply) {
  $("progress").textContent = reply ? `Scored ${golden.name}: F-measure ${percent(reply.f_measure)}.` : "";
  if (reply) $("report").replaceChildren(report(golden.name, reply));
}

const listModels = latest(askModels, showModels, $("tag-problem"));
const tag = latest(askTags, showTags, $("tag-problem"));
const evaluate = latest(askScores, showScores, $("golden-problem"));
const refresh = () => Promise.all([tag(), evaluate()]);

async function chooseGolden([file]) {
  if (!file) return;
  golden = file;
  $("golden").value = ""; // So that the same file, once corrected, can be chosen again.
  await evaluate();
  $("drop").scrollIntoView();
}

$("question").addEventListener("input", () => tag(TYPING_PAUSE_MS));
$("model").addEventListener("change", refresh);
$("golden").addEventListener("change", () => chooseGolden($("golden").files));

for (const example of $("examples").children) {
  example.addEventListener("click", () => {
    $("question").value = example.textContent;
    tag();
  });
}

$("copy").addEventListener("click", async () => {
  // Browsers give the clipboard only to pages on HTTPS or loopback. The selection serves the rest.
  getSelection().selectAllChildren($("curl"));
  const copied = await navigator.clipboard?.writeText($("curl").textContent).then(() => true, () => false);
  $("copy").textContent = copied ? "Copied" : "Selected";
});

$("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  setToken($("token").value);
  $("unlock").reset();
  $("unlock").hidden = true;
  $("question").focus();
  listModels().then(refresh);
});

for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") chooseGolden(event.dataTransfer.files);
  });
}

listModels().then(refresh);
