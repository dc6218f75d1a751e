// Sends actions to the server one at a time, and keeps polling while it has work in hand.
// server/bridge.py is the other end.

import { recall, remember } from "./memory.js";
import { Outbox } from "./outbox.js";

const RETRY_MS = 1_000;
const KEEP_ALIVE_MS = 60_000;
const RENEW_TOKEN_MS = 30_000;
const UNAUTHORIZED = 401;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Connection {
  outbox = new Outbox();
  #secret = recall("secret");
  #keepsake = recall("keepsake");
  #digests = {};
  #milestone = null;
  #sentAt = 0;
  #isPolling = false;
  #isAnswering = false;
  #uploads = 0;

  /** `status` is a StatusLines, and `draw` takes the regions that have changed. */
  constructor(gradio, status, draw) {
    Object.assign(this, { gradio, status, draw });
    setInterval(() => (!document.hidden || this.#uploads) && this.watch(), KEEP_ALIVE_MS);
    document.addEventListener("visibilitychange", () => document.hidden || this.watch());
    addEventListener("focus", () => this.#isAnswering && this.watch()); // a duplicate may have acted
  }

  /** Go on with this tab's session, or begin one. Return the server's reply, which has the shell. */
  async begin() {
    const message = { secret: this.#secret, keepsake: this.#keepsake };
    const reply = await this.gradio.server.begin(message).catch(() => null);
    this.status.say("refusal", reply?.refusal);
    if (!reply?.secret) return reply;
    const isResumed = reply.secret === this.#secret;
    this.#secret = reply.secret;
    remember("secret", reply.secret);
    this.outbox.sendAgain();
    // An action tells the server which line is this tab's now.
    if (isResumed) this.outbox.add(null);
    return { ...reply, isResumed };
  }

  send(action, fields = {}) {
    this.outbox.add(action, fields);
    // When in doubt a poll goes first, as a failed action makes Gradio reload the page.
    if (this.#isAnswering && navigator.onLine) this.#sendNext();
    this.watch();
  }

  /** Await an upload. Meanwhile the server knows that this tab is in use, though it has no video. */
  async during(upload) {
    this.#uploads += 1;
    this.watch();
    try {
      return await upload;
    } finally {
      this.#uploads -= 1;
    }
  }

  async watch() {
    if (this.#isPolling) return;
    this.#isPolling = true;
    try {
      while (await this.#poll()); // the server holds each poll until it has news
    } finally {
      this.#isPolling = false;
    }
  }

  #sendNext() {
    if (this.outbox.isStuck) {
      this.outbox.dropFirst();
      this.status.say("failure", "The server did not take your last change. Please try again.");
    }
    if (!this.outbox.isDue) return;
    this.#sentAt = Date.now();
    this.gradio.trigger("submit", { secret: this.#secret, ...this.outbox.take() });
  }

  /** Draw what has changed, and say whether to poll again. */
  async #poll() {
    const message = {
      secret: this.#secret ?? "",
      digests: this.#digests,
      milestone: this.outbox.isDue ? null : this.#milestone, // null is answered at once
      isUploading: this.#uploads > 0,
    };
    const view = await this.gradio.server.poll(message).catch(() => null);
    this.#isAnswering = Boolean(view?.regions);
    if (!view) return this.#explainSilence();
    this.status.say("connection", "");
    if (view.ended) return !(await this.begin())?.refusal;

    this.#digests = view.digests;
    this.#milestone = view.milestone;
    this.#keepsake = view.keepsake;
    remember("keepsake", view.keepsake);
    this.outbox.confirm(view.actionsDone);
    // Only an action carries a ZeroGPU token, and long work outlasts one. So send an empty action.
    const needsToken = view.isOwedWork || (view.busy && Date.now() - this.#sentAt > RENEW_TOKEN_MS);
    if (needsToken && this.outbox.isEmpty) this.outbox.add(null);
    this.#sendNext();
    this.draw(view.regions);
    const hasUploadBegun = this.#uploads > 0 && !message.isUploading;
    return view.busy || !this.outbox.isEmpty || hasUploadBegun;
  }

  /** Say why a poll failed, and whether to poll again. Gradio hides the reply's status. */
  async #explainSilence() {
    const check = await fetch("gradio_api/login_check").catch(() => null);
    if (check?.status === UNAUTHORIZED) {
      const text = "The server has restarted, and needs its password again. Your settings are kept.";
      this.status.say("connection", text, { button: "Sign in", onClick: () => location.reload() });
      return false;
    }
    this.status.say("connection", "The server is not answering. Trying again…");
    await sleep(RETRY_MS);
    return true;
  }
}
