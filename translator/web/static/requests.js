// Requests to the server.

export class Refusal extends Error {
  constructor(message, help = "") {
    super(message);
    this.help = help;
  }
}

export async function ask(name, body = {}, signal = undefined) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal };
  const response = await fetch(`api/${name}`, request).catch(() => {
    throw new Refusal("The server does not answer.", "Start it again with tex2tensor --serve.");
  });
  if (response.ok) return response.json();
  if (response.status === 413) throw new Refusal("The text is too long.", "Read a whole paper with --serve --file PAPER.");
  if (response.status !== 422) throw new Refusal(await response.text());
  const { error } = await response.json();
  throw new Refusal(error.message, error.help);
}

/** Requests of one kind, of which only the newest counts: any other ends in null, however late it comes. */
export class Newest {
  #controller = null;

  constructor(name) {
    this.name = name;
  }

  cancel() {
    this.#controller?.abort();
  }

  async ask(body) {
    this.cancel();
    const { signal } = (this.#controller = new AbortController());
    try {
      const answer = await ask(this.name, body, signal);
      return signal.aborted ? null : answer;
    } catch (refusal) {
      if (signal.aborted) return null;
      throw refusal;
    }
  }
}
