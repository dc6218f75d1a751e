// The dialog. The server says what is in it, but closing it never waits for the server.

import { recall, remember } from "./memory.js";

export class Dialog {
  #saved = recall("saved"); // the file that it last saved, which a reload must not save again

  constructor(element, onDismiss) {
    this.element = element;
    element.addEventListener("cancel", onDismiss);
    element.addEventListener("mousedown", (event) => {
      if (!isOnBackdrop(event, element)) return;
      event.preventDefault(); // or the press takes the focus that closing gives back
      // The second half of a double click that opened it lands here. And work ends only on purpose.
      const isSlip = event.detail > 1 || element.querySelector("#dialog-progress");
      if (!isSlip) onDismiss();
    });
    addEventListener("popstate", () => element.open && onDismiss());
  }

  /** Open it if it has content, unless the server has yet to hear that it was dismissed. */
  update({ isDismissed }) {
    const { element } = this;
    const isWanted = element.querySelector(".sheet") && !isDismissed;
    if (!isWanted) element.close();
    else if (!element.open) element.showModal();

    const link = element.querySelector("[data-save-now]");
    if (isWanted && link && link.href !== this.#saved) {
      this.#saved = link.href;
      remember("saved", link.href);
      link.click();
    }
  }
}

/** The target alone cannot tell, as a press on the dialog's scroll bar has the same one. */
function isOnBackdrop({ target, clientX: x, clientY: y }, dialog) {
  const { left, right, top, bottom } = dialog.getBoundingClientRect();
  return target === dialog && (x < left || x > right || y < top || y > bottom);
}
