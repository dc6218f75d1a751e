// Actions that the server has yet to confirm, oldest first. They outlast a reload, because Gradio
// reloads the page when one of them meets a dropped network.

import { recall, remember } from "./memory.js";

const RESEND_MS = 10_000;
const MOST_TRIES = 4;

export class Outbox {
  #actions = recall("outbox") ?? [];
  #sentAt = null; // of the first, if this page has sent it

  get isEmpty() {
    return !this.#actions.length;
  }

  /** Whether the first is unsent, or was sent so long ago that it must have been lost. */
  get isDue() {
    return !this.isEmpty && (this.#sentAt === null || Date.now() - this.#sentAt > RESEND_MS);
  }

  /** Whether the server, though it answers, keeps failing to take the first. */
  get isStuck() {
    return this.isDue && this.#actions[0].tries >= MOST_TRIES;
  }

  has(action) {
    return this.#actions.some((each) => each.action === action);
  }

  add(action, fields) {
    // Of several values for one setting, only the last matters.
    const last = this.#actions.at(-1);
    if (action?.startsWith("set_") && last?.action === action && !last.tries) this.#actions.pop();
    this.#actions.push({ id: Math.random().toString(36).slice(2), action, fields, tries: 0 });
    this.#save();
  }

  /** Return the first, and count it as sent. */
  take() {
    this.#actions[0].tries += 1;
    this.#sentAt = Date.now();
    this.#save();
    return this.#actions[0];
  }

  confirm(doneIds) {
    if (doneIds.includes(this.#actions[0]?.id)) this.dropFirst();
  }

  dropFirst() {
    this.#actions.shift();
    this.sendAgain();
    this.#save();
  }

  sendAgain() {
    this.#sentAt = null;
  }

  #save() {
    remember("outbox", this.#actions);
  }
}
