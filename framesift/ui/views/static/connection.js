// Sends actions to the server one at a time, and keeps polling while it has work in hand.
// server/bridge.py is the other end.

const RETRY_MS = 2_500;
const LOST_MS = 15_000;
const KEEP_ALIVE_MS = 60_000;
const RENEW_TOKEN_MS = 30_000;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Connection {
  #waiting = [];
  #sent = { number: 0, at: 0 };
  #actionsDone = 0;
  #digests = {};
  #milestone = null;
  #isPolling = false;
  #uploads = 0;

  /** `page` has draw(regions, isSettled) and say(text). */
  constructor(gradio, secret, page) {
    Object.assign(this, { gradio, secret, page });
    setInterval(() => {
      if (!document.hidden || this.#uploads) this.watch();
    }, KEEP_ALIVE_MS);
  }

  /** Upload a file. Meanwhile the server knows that this tab is in use, though it has no video. */
  async upload(file) {
    this.#uploads += 1;
    this.watch();
    try {
      return await this.gradio.upload(file);
    } finally {
      this.#uploads -= 1;
    }
  }

  send(action, fields = {}) {
    // Of several values for one setting, only the last matters.
    if (action.startsWith("set_") && this.#waiting.at(-1)?.action === action) this.#waiting.pop();
    this.#waiting.push({ action, fields });
    this.#sendNext();
    this.watch();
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

  get #isAwaitingAction() {
    return this.#actionsDone < this.#sent.number && Date.now() - this.#sent.at < LOST_MS;
  }

  #sendNext() {
    if (this.#isAwaitingAction || !this.#waiting.length) return;
    this.#sent = { number: this.#sent.number + 1, at: Date.now() };
    const { secret } = this;
    this.gradio.trigger("submit", { secret, number: this.#sent.number, ...this.#waiting.shift() });
  }

  /** Draw what has changed, and say whether to poll again. */
  async #poll() {
    const message = {
      secret: this.secret,
      digests: this.#digests,
      milestone: this.#milestone,
      isUploading: this.#uploads > 0,
    };
    const view = await this.gradio.server.poll(message).catch(() => null);
    if (view?.ended) {
      this.page.say("This session has ended, and its files are deleted. Reload to start again.");
      return false;
    }
    if (!view?.regions) {
      this.page.say("The server is not answering. Trying again…", "connection");
      await sleep(RETRY_MS);
      return true;
    }
    this.page.say("", "connection");
    this.#digests = view.digests;
    this.#milestone = view.milestone;
    this.#actionsDone = view.actionsDone;
    // Only an action carries a ZeroGPU token, and long work outlasts one. So send an empty action.
    const isTokenOld = Date.now() - this.#sent.at > RENEW_TOKEN_MS;
    if (view.busy && isTokenOld && !this.#waiting.length) this.#waiting.push({ action: null });
    this.#sendNext();
    this.page.draw(view.regions, !this.#isAwaitingAction);
    const hasUploadBegun = this.#uploads > 0 && !message.isUploading;
    return view.busy || this.#isAwaitingAction || hasUploadBegun;
  }
}
