// Starts the page, and joins its parts: the controls, the connection, the player and the dialog.

import { Connection } from "./connection.js";
import { connectControls, inheritedData } from "./controls.js";
import { Dialog } from "./dialog.js";
import { readDrafts, resetRefused, restoreDrafts } from "./drafts.js";
import { keepingFocus } from "./focus.js";
import { recall, remember } from "./memory.js";
import { morph } from "./morph.js";
import { onBrokenPicture, retryBrokenPictures } from "./pictures.js";
import { connectPlayer } from "./player.js";
import { connectRange } from "./range.js";
import { StatusLines } from "./status.js";
import { connectTabs } from "./tabs.js";
import { Uploader } from "./upload.js";

const RETRY_MS = 1_000;

export function start(root, gradio) {
  // Has Gradio keep a Space's frame as tall as the visitor can see, not as tall as its content.
  document.documentElement.toggleAttribute("data-gradio-cover", true);
  new Page(root, gradio).start();
}

class Page {
  #status = new StatusLines();
  #leftOff = null; // where the visitor was before a reload, until that is restored
  #isUploadInDialog = false;
  #connection;
  #dialog;
  #player;
  #uploader;

  constructor(root, gradio) {
    this.root = root;
    this.#connection = new Connection(gradio, this.#status, (regions) => this.#draw(regions));
  }

  async start() {
    const reply = await this.#connection.begin();
    if (!reply) return setTimeout(() => this.start(), RETRY_MS);
    const { root } = this;
    root.innerHTML = reply.shell;
    if (reply.isResumed) this.#leftOff = recall("left-off");

    const send = (...parts) => this.#send(...parts);
    connectControls(root, send);
    connectRange(root);
    this.#player = connectPlayer(root, { onUnplayable: () => this.#connection.send("make_preview") });
    this.#dialog = new Dialog(root.querySelector("dialog"), () => send("close_dialog", root));
    this.#uploader = new Uploader(this.#status, reply.uploadMb);
    this.#updateDialog();
    onBrokenPicture(root, () => this.#connection.watch());
    // A Space's page makes a new frame when it is reloaded, with no tab in its address.
    if (this.#leftOff?.hash && !location.hash) history.replaceState(null, "", this.#leftOff.hash);
    connectTabs(root, (tab) => {
      this.#rememberPlace();
      if (tab === "budget") send("sweep_budgets", root);
    });
    root.tabIndex = -1;
    root.focus({ preventScroll: true }); // it is what scrolls, so the keys must go to it

    // Firefox may lose what a page in a frame stores as it goes, so pagehide alone is not enough.
    for (const type of ["input", "scrollend", "timeupdate", "pagehide"]) {
      addEventListener(type, () => this.#rememberPlace(), true);
    }
    // A page that Back brings out of the browser's cache has lost its line, and may be out of date.
    addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
    this.#connection.watch();
  }

  #send(action, element, entries = []) {
    const fields = { ...inheritedData(element), playhead: this.#player.seconds() };
    const isOpening = action.startsWith("open_") && element.ariaPressed !== "true";
    const isClosingDialog = action === "close_dialog";
    if (isOpening || (isClosingDialog && this.#isUploadInDialog)) this.#uploader.cancel();
    this.#uploadAndSend(action, fields, entries);
    if (isClosingDialog) this.#updateDialog();
    if (action === "ask") this.root.querySelector(".answer")?.scrollIntoView({ block: "nearest" });
  }

  /** Each file among the entries is uploaded first, and goes as its path on the server. */
  async #uploadAndSend(action, fields, entries) {
    this.#status.say("failure", "");
    for (const [name, value] of entries) {
      if (!(value instanceof File)) {
        fields[name] = value;
      } else if (value.name) {
        this.#isUploadInDialog = this.#dialog.element.open;
        const retry = () => this.#uploadAndSend(action, fields, entries);
        fields[name] = await this.#connection.during(this.#uploader.send(value, retry));
        fields[`${name}_name`] = value.name;
        if (!fields[name]) return;
      }
    }
    if (action.startsWith("open_")) {
      this.#player.forgetSeek();
      this.root.scrollTo(0, 0);
    }
    this.root.ariaBusy = true;
    this.#connection.send(action, fields);
  }

  #draw(regions) {
    keepingFocus(() => {
      for (const [name, html] of Object.entries(regions)) {
        morph(this.root.querySelector(`[data-region=${name}]`), html);
      }
      this.#updateDialog();
    });
    retryBrokenPictures(this.root);
    if (this.#connection.outbox.isEmpty) {
      this.root.ariaBusy = false;
      if ("notice" in regions) resetRefused(this.root);
    }
    if (this.#leftOff) {
      restoreDrafts(this.root, this.#leftOff.drafts);
      this.#player.seek(this.#leftOff.seconds);
      this.root.scrollTop = this.#leftOff.scrollTop;
      this.#leftOff = null;
    }
    this.#rememberPlace();
  }

  #rememberPlace() {
    const place = this.#leftOff ?? {
      seconds: this.#player.seconds(),
      drafts: readDrafts(this.root),
      scrollTop: this.root.scrollTop,
      hash: location.hash,
    };
    remember("left-off", place);
  }

  /** The status lines go wherever they can be clicked, which an open dialog limits to itself. */
  #updateDialog() {
    const { element } = this.#dialog;
    this.#dialog.update({ isDismissed: this.#connection.outbox.has("close_dialog") });
    const home = (element.open ? element : this.root).querySelector(".notices");
    if (this.#status.element.parentElement !== home) home.prepend(this.#status.element);
  }
}
