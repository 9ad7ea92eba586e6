// A websocket to the server that opens again whenever it closes.

const FIRST_PAUSE_MS = 300;
const LONGEST_PAUSE_MS = 5000;

export class Link {
  #socket;
  #timer;
  #closed = false;
  #pause = FIRST_PAUSE_MS;

  /** `onState` gets "open", "closed" or "unauthorized", and the server's reason if it gave one. */
  constructor(path, query, token, onEvent, onState) {
    Object.assign(this, { path, query, token, onEvent, onState });
    this.#connect();
  }

  get open() {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  get unsent() {
    return this.#socket.bufferedAmount;
  }

  /** Sends a message, or binary audio. False if there is no connection. */
  send(data) {
    if (this.open) this.#socket.send(ArrayBuffer.isView(data) ? data : JSON.stringify(data));
    return this.open;
  }

  close() {
    this.#closed = true;
    clearTimeout(this.#timer);
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
  }

  #connect() {
    const url = new URL(this.path, location.href);
    url.protocol = url.protocol.replace("http", "ws");
    url.search = new URLSearchParams(Object.entries({ ...this.query, token: this.token }).filter(([, value]) => value));
    let opened = false;
    this.#socket = Object.assign(new WebSocket(url), {
      onopen: () => {
        opened = true;
        this.onState("open");
      },
      onmessage: ({ data }) => {
        const event = JSON.parse(data);
        if (event.type !== "error") this.#pause = FIRST_PAUSE_MS;
        this.onEvent(event);
      },
      onclose: async () => {
        const refusal = opened ? null : await this.#refusal();
        if (this.#closed) return;
        this.onState(refusal?.code === "unauthorized" ? "unauthorized" : "closed", refusal?.message);
        if (refusal?.code === "unauthorized") return;
        this.#timer = setTimeout(() => this.#connect(), this.#pause);
        this.#pause = Math.min(this.#pause * 2, LONGEST_PAUSE_MS);
      },
    });
  }

  /** A browser hides why a websocket was refused, so ask again over plain HTTP. */
  async #refusal() {
    try {
      const headers = this.token ? { Authorization: `Bearer ${this.token}` } : {};
      const answer = await fetch("metrics", { headers, signal: AbortSignal.timeout(LONGEST_PAUSE_MS) });
      return answer.ok ? null : await answer.json();
    } catch {
      return null;
    }
  }
}
