// Speaks MCP Apps to the host: JSON-RPC over postMessage.

class Host {
  capabilities = {};
  context = {};
  #awaited = new Map();
  #lastId = 0;

  /** Shakes hands, then passes each of the host's notifications to `onNotification(method, params)`. */
  async connect(onNotification) {
    addEventListener("message", ({ source, data }) => {
      if (source === parent && data?.jsonrpc === "2.0") this.#receive(data, onNotification);
    });
    const greeting = await this.request("ui/initialize", {
      appInfo: { name: "rcc agenda", version: "1" },
      appCapabilities: { availableDisplayModes: ["inline", "fullscreen"] },
      protocolVersion: "2026-01-26",
    });
    this.capabilities = greeting.hostCapabilities ?? {};
    this.context = greeting.hostContext ?? {};
    this.notify("ui/notifications/initialized", {});
  }

  request(method, params) {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      this.#awaited.set(id, { resolve, reject });
      this.#send({ id, method, params });
    });
  }

  notify(method, params) {
    this.#send({ method, params });
  }

  /** Calls one of rcc's tools and returns its reply. Throws if the call fails. */
  async call(name, args) {
    return replyOf(await this.request("tools/call", { name, arguments: args }));
  }

  #send(message) {
    parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  }

  #receive({ id, method, params, result, error }, onNotification) {
    if (method === undefined) {
      const request = this.#awaited.get(id);
      this.#awaited.delete(id);
      if (error) request?.reject(new Error(error.message));
      else request?.resolve(result);
    } else if (id === undefined) {
      onNotification(method, params ?? {});
    } else if (method === "ping" || method === "ui/resource-teardown") {
      this.#send({ id, result: {} });
    } else {
      this.#send({ id, error: { code: -32601, message: "Method not found" } });
    }
  }
}

/** Returns the reply in a tool result's text block, the one part that every host passes on. */
function replyOf(result) {
  const text = result?.content?.find((block) => block.type === "text")?.text;
  let reply;
  try {
    reply = JSON.parse(text);
  } catch {
    // A host's own errors are plain text.
  }
  if (reply?.error) throw Object.assign(new Error(reply.error.message), { code: reply.error.code });
  if (!reply?.data) throw new Error((result?.isError && text) || "The reply did not reach this page.");
  return reply;
}
