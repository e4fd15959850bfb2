import { describe, draw, element, labelled, without } from "./question.js";

const KEYS = {
  p: "PER", 1: "PER", l: "LOC", 2: "LOC", o: "ORG", 3: "ORG",
  x: "clear", backspace: "clear", delete: "clear", z: "undo", enter: "accept", s: "skip",
  arrowleft: "left", arrowright: "right", home: "first", end: "last",
  arrowup: "previous", arrowdown: "following",
};
const STATES = { open: "To check", done: "Accepted", skipped: "Skipped" };
const MOST_FOUND = 20;
const $ = (id) => document.getElementById(id);

let work; // The project, as the server describes it.
let at = 0; // The question on show. One past the last is the pause between slices.
let anchor = 0, cursor = 0; // The two ends of the chosen words.
let undoable = [];
let waiting = [];
let retraining = false;

const current = () => work.questions[at];
const chosen = () => [Math.min(anchor, cursor), Math.max(anchor, cursor)];
const range = () => chosen().map((word, side) => current().words[word][side]);
const count = (state) => work.questions.filter((question) => question.state === state).length;

const ACTIONS = {
  PER: () => label("PER"),
  LOC: () => label("LOC"),
  ORG: () => label("ORG"),
  clear: () => edit(without(current().spans, range())),
  undo: () => undoable.length && save({ spans: undoable.at(-1) }).then(() => undoable.pop()),
  accept: () => decide("done"),
  skip: () => decide("skipped"),
  left: (extend) => choose(cursor - 1, extend),
  right: (extend) => choose(cursor + 1, extend),
  first: (extend) => choose(0, extend),
  last: (extend) => choose(Infinity, extend),
};
// These need no question on show.
const MOVES = { previous: () => go(at - 1), following: () => go(at + 1), retrain };

function choose(word, extend) {
  cursor = Math.max(0, Math.min(word, current().words.length - 1));
  if (!extend) anchor = cursor;
}

function go(place) {
  at = Math.max(0, Math.min(place, work.questions.length));
  const { words = [], spans = [] } = current() ?? {};
  anchor = cursor = Math.max(0, words.findIndex(([, end]) => end > spans[0]?.[0]));
  undoable = [];
}

function goToOpen(from) {
  const isOpen = ({ state }) => state === "open";
  const ahead = work.questions.findIndex((question, i) => i >= from && isOpen(question));
  const place = ahead < 0 ? work.questions.findIndex(isOpen) : ahead;
  go(place < 0 ? Infinity : place);
}

const label = (name) => edit(labelled(current().spans, range(), name, anchor === cursor));

async function edit(spans) {
  const before = current().spans;
  await save({ spans });
  undoable.push(before);
  anchor = cursor;
  $("notice").textContent = `Saved: ${describe(current())}`;
}

async function decide(state) {
  await save({ state });
  goToOpen(at + 1);
}

/** The page shows a change only once it is on disk. */
async function save(change) {
  const { id, text, spans, state } = { ...current(), ...change };
  await call("PUT", `questions/${id}`, { text, spans, state });
  Object.assign(current(), change);
  $("notice").textContent = "Saved";
}

async function retrain() {
  retraining = true;
  $("notice").textContent = "Retraining…";
  render();
  try {
    await load("POST", "rounds");
    $("notice").textContent = "Retrained";
  } finally {
    retraining = false;
    waiting.length = 1; // Keys pressed meanwhile must not accept questions unseen.
  }
}

async function load(method, path) {
  work = await (await call(method, path)).json();
  goToOpen(0);
  const last = work.rounds.at(-1);
  const f = (point) => (100 * point.f_measure).toFixed(1);
  $("curve").hidden = !last;
  if (!last) return;
  $("score").textContent = `F ${f(last)}, ${last.f_measure > work.suitable ? "" : "not yet "}suitable`;
  $("curve").src = `curve.png?${Date.now()}`;
  $("curve").alt = `F by questions labelled: ${work.rounds.map((r) => `${f(r)} at ${r.questions}`).join(", ")}`;
}

async function call(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer. Run `qner annotate serve` again, and repeat the step.");
  });
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

function render() {
  const question = current(), [open, done] = [count("open"), count("done")];
  const total = work.questions.length;
  $("labelling").hidden = !question;
  $("between").hidden = Boolean(question);
  $("place").textContent = question ? `Question ${at + 1} of ${total}` : "End of the slice";
  $("state").textContent = STATES[question?.state] ?? "";
  $("state").className = question?.state ?? "";
  $("counts").textContent = `${done.toLocaleString("en")} accepted · ${count("skipped")} skipped · ` +
    `${open} to check · ${work.queued.toLocaleString("en")} queued`;
  if (question) {
    $("question").replaceChildren(draw(question, ...chosen()));
    $("question").setAttribute("aria-activedescendant", `word-${cursor}`);
    $("question").setAttribute("aria-label", `${question.text} Labelled: ${describe(question)}`);
  } else {
    $("summary").textContent = open ? `${open} still to check. They will stay in the next slice.`
      : work.queued ? "Every question in this slice is checked."
      : "No questions are left. Keep the result with `qner annotate save` and `qner annotate labels`.";
    $("retrain").textContent = work.queued ? "Retrain and tag the next slice" : "Retrain and score";
    $("retrain").setAttribute("aria-disabled", retraining);
  }
  $(question ? "question" : "retrain").focus();
}

/** Steps run in turn, so that fast typing cannot overtake a save. A failure drops the rest. */
async function perform(step) {
  if (waiting.push(step) > 1) return;
  $("desk").setAttribute("aria-busy", true);
  try {
    for (; waiting.length; waiting.shift()) {
      await waiting[0]();
      render();
    }
    $("problem").textContent = "";
  } catch (error) {
    waiting = [];
    $("notice").textContent = "";
    $("problem").textContent = `That was not saved. ${error.message}`;
    if (work) render();
  }
  $("desk").setAttribute("aria-busy", false);
}

const act = (name, extend) =>
  perform(() => (MOVES[name] ? MOVES[name]() : current() && ACTIONS[name](extend)));

document.addEventListener("keydown", (event) => {
  const name = KEYS[event.key.toLowerCase()], { target } = event;
  const isElsewhere = target !== document.body && !$("desk").contains(target);
  if (!name || isElsewhere || event.ctrlKey || event.metaKey || event.altKey) return;
  if (name === "accept" && target.matches("button") && !event.repeat) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) act(name, event.shiftKey);
});

$("desk").addEventListener("click", ({ target }) => {
  const name = target.closest("[data-action]")?.dataset.action;
  if (!name) return;
  $("question").focus(); // At once, or a quick Enter would press the button again.
  act(name);
});

for (const type of ["mousedown", "mousemove"]) {
  $("question").addEventListener(type, ({ target, buttons, shiftKey }) => {
    const word = Number(target.dataset.word), isDrag = type === "mousemove";
    if (buttons !== 1 || Number.isNaN(word) || (isDrag && word === cursor)) return;
    perform(() => current() && choose(word, isDrag || shiftKey));
  });
}
// The pressed word is redrawn, so the browser would move the focus to the page.
$("question").addEventListener("mousedown", (event) => event.preventDefault());

for (const type of ["input", "focus"]) {
  $("search").addEventListener(type, () => {
    const wanted = $("search").value.toLowerCase();
    const found = work.questions.filter((q) => q.state !== "open" && q.text.toLowerCase().includes(wanted));
    const rows = found.slice(-MOST_FOUND).reverse().map((question) => {
      const button = element("button", {}, question.text, element("small", {}, describe(question)));
      button.onclick = () => perform(() => go(work.questions.findIndex(({ id }) => id === question.id)));
      return element("li", {}, button);
    });
    $("found").replaceChildren(...rows);
  });
}

perform(() => load("GET", "work"));
