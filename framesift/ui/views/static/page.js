// Turns clicks and forms into actions, and draws what the server sends back.
//
//   data-action="name"      a click sends the action, with the data-* of the element and its parents
//   data-on-submit="name"   so does submitting a form, with its fields
//   data-on-change="name"   so does changing a field

import { Connection } from "./connection.js";
import { morph } from "./morph.js";
import { connectPlayer } from "./player.js";
import { connectRange } from "./range.js";

export async function start(root, gradio) {
  fillFrame();
  const { shell, secret, refusal } = await gradio.server.begin({});
  root.innerHTML = shell;
  const page = new Page(root);
  if (refusal) return page.say(refusal);
  const connection = new Connection(gradio, secret, page);
  const player = connectPlayer(root, { onUnplayable: () => connection.send("make_preview") });

  let latestOpening = 0;

  async function send(action, element, entries = []) {
    page.say("", "failed upload");
    const opening = action.startsWith("open_") && ++latestOpening;
    const fields = { ...inheritedData(element), playhead: player.seconds() };
    for (const [name, value] of entries) {
      if (!(value instanceof File)) fields[name] = value;
      else if (value.name) {
        fields[name] = await page.upload(value, connection);
        fields[`${name}_name`] = value.name;
        if (!fields[name]) return;
      }
    }
    if (opening && opening !== latestOpening) return; // another video was chosen during the upload
    if (opening) root.scrollTo(0, 0);
    root.ariaBusy = true;
    connection.send(action, fields);
  }

  connectActions(root, send);
  connectRange(root);
  connectDialog(root.querySelector("dialog"), () => send("close_dialog", root));
  connectTabs(root, (tab) => tab === "budget" && send("sweep_budgets", root));
  connectDrops(root, (file) => send("open_upload", root, [["video", file]]));
  connection.watch();
}

class Page {
  #topic;
  #saved;

  constructor(root) {
    this.root = root;
  }

  draw(regions, isSettled) {
    for (const [name, html] of Object.entries(regions)) {
      morph(this.root.querySelector(`[data-region=${name}]`), html);
    }
    if (isSettled) this.root.ariaBusy = false;
    const dialog = this.root.querySelector("dialog");
    if (!dialog.firstElementChild) dialog.close();
    else if (!dialog.open) dialog.showModal();
    const link = dialog.querySelector("[data-save-now]");
    if (link && link.href !== this.#saved) {
      this.#saved = link.href;
      link.click();
    }
  }

  /** Show a line of status. An empty text clears only a line on the same topic. */
  say(text, topic) {
    if (!text && topic !== this.#topic) return;
    this.#topic = topic;
    this.root.querySelector(".status").textContent = text;
  }

  /** Return the file's path on the server, or nothing if it did not get there. */
  async upload(file, connection) {
    this.say(`Uploading ${file.name}…`, "upload");
    try {
      const { path } = await connection.upload(file);
      this.say("", "upload");
      return path;
    } catch (error) {
      this.say(`${file.name} could not be uploaded: ${error.message}`, "failed upload");
    }
  }
}

function inheritedData(element) {
  const isTop = element.id === "framesift";
  return isTop ? {} : { ...inheritedData(element.parentElement), ...element.dataset };
}

function connectActions(root, send) {
  root.addEventListener("click", async ({ target }) => {
    const button = target.closest("[data-action]");
    if (button) send(button.dataset.action, button);
    if (target.matches("[data-copy]")) {
      getSelection().selectAllChildren(target.nextElementSibling);
      await navigator.clipboard?.writeText(target.nextElementSibling.textContent);
    }
  });
  root.addEventListener("submit", (event) => {
    event.preventDefault();
    const { target: form, submitter } = event;
    if (form.dataset.onSubmit) send(form.dataset.onSubmit, form, new FormData(form, submitter));
  });
  root.addEventListener("input", ({ target }) => {
    if (target.dataset.mirror) document.getElementById(target.dataset.mirror).value = target.value;
  });
  root.addEventListener("change", ({ target }) => {
    const action = target.closest("[data-on-change]")?.dataset.onChange;
    if (!action || !target.form.reportValidity()) return;
    send(action, target, [...new FormData(target.form)]);
    if (target.type === "file") target.value = ""; // so that the same file can be chosen again
  });
}

function connectDialog(dialog, close) {
  dialog.addEventListener("cancel", (event) => {
    event.preventDefault(); // it closes when the server has stopped its work
    close();
  });
  dialog.addEventListener("mousedown", ({ target }) => target === dialog && close());
}

function connectTabs(root, onOpen) {
  const tabs = [...root.querySelectorAll("[role=tab]")];
  const panelOf = (tab) => document.getElementById(tab.getAttribute("aria-controls"));
  for (const [place, tab] of tabs.entries()) {
    tab.addEventListener("click", () => {
      for (const other of tabs) {
        other.ariaSelected = other === tab;
        panelOf(other).hidden = other !== tab;
      }
      onOpen(panelOf(tab).id);
    });
    tab.addEventListener("keydown", ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (step) tabs.at((place + step) % tabs.length).focus();
    });
  }
}

function connectDrops(root, onFile) {
  // A frame that is dragged by a slip would be dropped as an upload.
  root.querySelector("#compare").addEventListener("dragstart", (event) => event.preventDefault());
  // Wherever a file lands, as the browser would leave the page to show it.
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    const [file] = event.dataTransfer.files;
    if (!file || event.target.matches("[type=file]")) return;
    event.preventDefault();
    if (root.querySelector("dialog").open) return;
    root.querySelector("[aria-controls=compare]").click();
    onFile(file);
  });
}

/** Have Gradio keep a Space's frame as tall as the visitor can see, not as tall as its content. */
function fillFrame() {
  document.documentElement.toggleAttribute("data-gradio-cover", true);
}
