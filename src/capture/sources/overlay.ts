/** `target` with some members replaced. It keeps the target's class, which query builders look at. */
export function overlay<T extends object>(target: T, overrides: object): T {
  const proxy = new Proxy(target, {
    get(_target, key) {
      if (Object.hasOwn(overrides, key)) return Reflect.get(overrides, key);
      const value: unknown = Reflect.get(target, key);
      const isMethod = typeof value === 'function' && !/^(constructor$|[A-Z])/.test(String(key));
      if (!isMethod) return value;
      return (...args: unknown[]) => {
        const result: unknown = value.apply(target, args);
        return result === target ? proxy : result;
      };
    },
  });
  return proxy;
}

export const ignore = (): void => undefined;

export type Callback = (error: unknown, ...results: unknown[]) => void;

/** Calls back as a driver would: outside the promise, so that a throw in the callback is an ordinary exception. */
export function callBack<T>(
  promise: Promise<T>,
  callback: Callback,
  spread: (value: T) => unknown[] = (value) => [value],
): void {
  promise.then(
    (value) => process.nextTick(callback, null, ...spread(value)),
    (error: unknown) => process.nextTick(callback, error),
  );
}
