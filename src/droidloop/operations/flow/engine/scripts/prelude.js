// The globals that Maestro gives a script. The value of this file is the function that runs one.
(function (host, evaluate) {
  const { parse, stringify } = JSON;

  function ask(kind, ...values) {
    const answer = parse(host(stringify({ kind, values })));
    if (answer.error) throw new Error(answer.error);
    return answer.value;
  }

  function text(value) {
    const isData = typeof value === "object" && value !== null && value.toString === Object.prototype.toString;
    return (isData || Array.isArray(value) ? stringify(value) : String(value)).toWellFormed();
  }

  const request = (method) => (url, options) => ask("http", method ?? options?.method ?? "GET", url, options ?? {});
  const log = (...values) => void ask("log", values.map(text).join(" "));
  const fake = (name) => (...values) => ask("faker", name, values.map(String));
  const provider = (name) => () => new Proxy({}, { get: (_, method) => fake(`${name}.${String(method)}`) });
  const maestro = { platform: "android" };
  const builtIn = {
    output: {},
    maestro,
    json: (source) => parse(source),
    relativePoint: (...shares) => shares.map((share) => `${Math.ceil(share * 100)}%`).join(),
    console: { log, info: log, debug: log, warn: log, error: log },
    http: { get: request("GET"), post: request("POST"), put: request("PUT"), delete: request("DELETE"), request: request() },
    faker: new Proxy({}, { get: (_, name) => (name === "expression" ? fake(name) : provider(String(name))) }),
  };
  // With a proxy as the prototype, an unknown name reads as undefined and is no error.
  Object.setPrototypeOf(globalThis, new Proxy(Object.prototype, { has: () => true }));

  return function (message) {
    const { source, variables, copiedText, wantsValue } = parse(message);
    // Only `output` and `maestro` carry values from one script to the next.
    for (const name of Object.keys(globalThis)) delete globalThis[name];
    Object.assign(globalThis, variables, builtIn);
    if (copiedText !== null) maestro.copiedText = copiedText;
    try {
      const value = evaluate(source);
      return stringify({ kind: "value", values: [wantsValue ? text(value) : ""] });
    } catch (error) {
      return stringify({ kind: "error", values: [text(error), text(error?.stack ?? "")] });
    }
  };
})(
  __host,
  // Defined out here, so that a script sees none of the names above.
  function () {
    "use strict";
    return eval(arguments[0]);
  },
);
