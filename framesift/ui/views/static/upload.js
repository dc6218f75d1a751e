// Uploads, with progress and a way out. Gradio's own function has neither.

import { recall, remember } from "./memory.js";

const MB = 2 ** 20;
const UNAUTHORIZED = 401;

export class Uploader {
  #request = null;

  constructor(status, limitMb) {
    Object.assign(this, { status, limitMb });
    addEventListener("beforeunload", (event) => this.#request && event.preventDefault());
    const unfinished = recall("upload");
    if (unfinished) status.say("failure", `The upload of ${unfinished} was cut short. Choose it again.`);
    remember("upload", null);
  }

  cancel() {
    if (this.#request) this.#request.isCancelled = true;
    this.#request?.abort();
    remember("upload", null);
  }

  /** Send a file in place of any other. Return its path on the server, or null if it has none. */
  async send(file, onRetry) {
    this.cancel();
    if (file.size > this.limitMb * MB) {
      return this.#fail(file, `it is over the limit of ${this.limitMb.toLocaleString("en")} MB.`);
    }
    remember("upload", file.name);
    const request = await this.#post(file);
    if (request.isCancelled) return null;
    if (request.status) remember("upload", null); // or else the page may be about to reload
    if (request.status === 200) return JSON.parse(request.responseText)[0];
    return this.#fail(file, causeOf(request), { button: "Try again", onClick: onRetry });
  }

  #post(file) {
    const request = new XMLHttpRequest();
    this.#request = request;
    const cancel = { button: "Cancel", onClick: () => this.cancel() };
    const line = this.status.say("upload", `Uploading ${file.name}`, cancel);
    const bar = Object.assign(document.createElement("progress"), { ariaLabel: "Uploaded" });
    const share = document.createElement("b");
    line.firstChild.after(bar, share);

    request.upload.onprogress = ({ loaded, total }) => {
      bar.value = loaded / total;
      share.textContent = `${Math.floor(100 * bar.value)}%`;
    };
    const form = new FormData();
    form.append("files", file);
    request.open("POST", "gradio_api/upload");
    request.send(form);
    return new Promise((resolve) => {
      request.onloadend = () => {
        this.#request = null;
        this.status.say("upload", "");
        resolve(request);
      };
    });
  }

  #fail(file, cause, remedy) {
    this.status.say("failure", `${file.name} could not be uploaded: ${cause}`, remedy);
    return null;
  }
}

/** Our own refusals are plain text. Anything else comes from Gradio or a proxy. */
function causeOf(request) {
  if (!request.status) return "the connection broke.";
  if (request.status === UNAUTHORIZED) return "the server needs its password again.";
  const isOurs = request.getResponseHeader("content-type")?.startsWith("text/plain");
  return isOurs ? request.responseText : `the server answered with status ${request.status}.`;
}
