// What the browser itself has to say: one line a topic, such as "upload" or "connection".

export class StatusLines {
  element = Object.assign(document.createElement("div"), { className: "status", role: "status" });
  #lines = new Map();

  /** Replace a topic's line, or with no text remove it. Return the line. */
  say(topic, text, { button, onClick } = {}) {
    const old = this.#lines.get(topic);
    if (old && old.firstChild.textContent === text && !button) return old; // or it is read out again
    old?.remove();
    this.#lines.delete(topic);
    if (!text) return null;

    const line = document.createElement("p");
    line.append(Object.assign(document.createElement("span"), { textContent: text }));
    if (button) {
      const properties = { className: "small", textContent: button, onclick: onClick };
      line.append(Object.assign(document.createElement("button"), properties));
    }
    this.#lines.set(topic, line);
    this.element.append(line);
    return line;
  }
}
